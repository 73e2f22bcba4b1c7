// The selection on the Skills page: the ticked skills, and the boxes that narrow where a switch holds.
// Both last for one visit to the page, through paging, searching and reloading. It uses app.js.
{
  const storageKey = `selection ${document.documentElement.dataset.root}`;
  const saved = continuesVisit() ? JSON.parse(sessionStorage.getItem(storageKey)) : null;
  const ticked = new Set(saved?.ticked); // ids of skills
  const scopes = new Set(saved?.scopes); // ids of the checked boxes, such as "Only in this project"

  // The table's headings stick below the bar, which takes a second line when it has much to say.
  const barObserver = new ResizeObserver(() => {
    const height = byId("selection")?.getBoundingClientRect().height ?? 0;
    document.documentElement.style.setProperty("--selection", `${height}px`);
  });

  // Returns whether this page was reloaded, returned to, or reached by a link on the Skills page itself.
  function continuesVisit() {
    const [navigation] = performance.getEntriesByType("navigation");
    if (navigation.type !== "navigate") return true;
    return document.referrer !== "" && new URL(document.referrer).pathname === location.pathname;
  }

  function idsIn(text) {
    return text.split(" ").filter(Boolean);
  }

  // Returns the ids of the skills that the filters leave, on every page of the list.
  function listedIds() {
    return idsIn(byId("select-all").dataset.ids);
  }

  function setMember(set, member, isMember) {
    if (isMember) set.add(member);
    else set.delete(member);
  }

  // Saves the selection, and makes the page and its form agree with it.
  function update() {
    sessionStorage.setItem(storageKey, JSON.stringify({ ticked: [...ticked], scopes: [...scopes] }));
    if (!byId("selection")) return; // no skill matches the filters
    barObserver.observe(byId("selection"));

    const listed = listedIds();
    const tickedInList = listed.filter((id) => ticked.has(id));
    const tickedElsewhere = idsIn(byId("select-all").dataset.otherIds).filter((id) => ticked.has(id));
    const selected = [...tickedInList, ...tickedElsewhere];

    for (const box of document.querySelectorAll("[data-select]")) box.checked = ticked.has(box.dataset.select);
    for (const box of document.querySelectorAll("[data-scope]")) box.checked = scopes.has(box.id);
    byId("select-all").checked = tickedInList.length === listed.length;
    byId("select-all").indeterminate = tickedInList.length > 0 && tickedInList.length < listed.length;
    byId("selected").value = selected.sort().join(" ");
    showCounts(selected.length, tickedElsewhere.length);
    closeOutdatedPlan();
  }

  function showCounts(selected, elsewhere) {
    const gone = ticked.size - selected;
    const remarks = [];
    if (elsewhere) remarks.push(`${elsewhere.toLocaleString("en")} not in this list`);
    if (gone) remarks.push(`${gone.toLocaleString("en")} more no longer here`);
    byId("selected-count").textContent = selected ? `${selected.toLocaleString("en")} selected` : "";
    byId("selected-elsewhere").textContent = remarks.join(", ");
  }

  // Takes away an open plan that was made for other skills, or another scope, than the page shows.
  function closeOutdatedPlan() {
    const plan = document.querySelector('#toast input[name="selection"][value="1"]')?.form;
    if (!plan || sending.has(plan)) return; // one that is being applied is about to give its result
    const planned = new FormData(plan);
    const shown = new FormData(byId("selection"));
    const isCurrent = ["skill", "only", "here"].every((field) => planned.get(field) === (shown.get(field) ?? ""));
    if (isCurrent) return;
    const hadFocus = plan.contains(document.activeElement);
    byId("toast").replaceChildren(byId("plan-closed").content.cloneNode(true));
    if (hadFocus) rescueFocus();
  }

  on("change", ({ target }) => {
    if (target.id === "select-all") {
      for (const id of listedIds()) setMember(ticked, id, target.checked);
    } else if (target.matches("[data-select]")) {
      setMember(ticked, target.dataset.select, target.checked);
    } else if (target.matches("[data-scope]")) {
      setMember(scopes, target.id, target.checked);
    } else {
      return;
    }
    update();
  });

  // Enter on a box would press the form's first button, which switches the skills off.
  on("keydown", (event) => {
    if (event.key === "Enter" && event.target.matches("#selection input")) event.preventDefault();
  });

  on("reset", ({ target }) => {
    if (target.id !== "selection") return;
    if (document.activeElement.type === "reset") byId("select-all").focus(); // the button is about to be hidden
    ticked.clear();
    scopes.clear();
    update();
  });

  // The selection ends when the change that was asked for with it has been made.
  on("refresh", () => {
    const isFromSelection = asker?.form?.id === "selection";
    const wasUndo = byId("toast").querySelector(".toast")?.dataset.undoes;
    if (!isFromSelection || wasUndo) return;
    if (document.activeElement === asker) rescueFocus();
    asker.form.reset();
  });

  on("htmx:after:swap", update);
  update();
}
