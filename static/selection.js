// The ticked skills. They last across the pages of a list, and never reach past it.
{
  const store = `selection ${document.documentElement.dataset.root}`;
  const listed = () => byId("select-all")?.dataset.ids.split(" ") ?? [];
  // Only paging and reloading keep them, so that none is left over from an earlier visit.
  const listOf = (address) => {
    const { pathname, searchParams } = new URL(address);
    searchParams.delete("page");
    searchParams.sort();
    return `${pathname}?${searchParams}`;
  };
  const goesOn = performance.getEntriesByType("navigation")[0].type !== "navigate"
    || (document.referrer && listOf(document.referrer) === listOf(location.href));
  let ticked = new Set(goesOn ? JSON.parse(sessionStorage.getItem(store)) : []);

  const show = () => {
    const all = listed();
    ticked = new Set(all.filter((id) => ticked.has(id)));
    sessionStorage.setItem(store, JSON.stringify([...ticked]));
    if (!all.length) return;
    document.querySelectorAll("[data-select]").forEach((box) => (box.checked = ticked.has(box.dataset.select)));
    byId("select-all").checked = ticked.size === all.length;
    byId("select-all").indeterminate = ticked.size > 0 && ticked.size < all.length;
    byId("selected").value = [...ticked].join(" ");
    byId("selected-count").textContent = ticked.size ? `${ticked.size.toLocaleString("en")} selected` : "";
  };

  on("change", ({ target }) => {
    if (target.id === "select-all") ticked = new Set(target.checked ? listed() : []);
    else if (target.dataset.select) ticked[target.checked ? "add" : "delete"](target.dataset.select);
    else return;
    show();
  });
  on("reset", ({ target }) => {
    if (target.id !== "selection") return;
    if (document.activeElement.type === "reset") byId("select-all").focus(); // the button is about to be hidden
    ticked.clear();
    show();
  });
  on("htmx:after:swap", show);

  // The ticks end when the change that was asked for with them has worked.
  on("refresh", () => {
    if (asker?.form?.id !== "selection" || byId("toast").querySelector("#redo")) return;
    if (document.activeElement === asker) rescueFocus();
    asker.form.reset();
  });
  show();
}
