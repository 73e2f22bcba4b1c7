// The little that htmx cannot do under a strict content security policy.
const byId = (id) => document.getElementById(id);
const rowBoxes = () => document.querySelectorAll('input[type="checkbox"][form="selection"]');

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") dismiss();
  if (event.key !== "/" || event.ctrlKey || event.metaKey) return;
  if (event.target.matches("textarea, select, input:not([type=checkbox])")) return;
  event.preventDefault();
  if (byId("search")) byId("search").focus();
  else location.href = `${document.querySelector('nav a[href^="/skills"]').href}#search`;
});

document.addEventListener("click", async ({ target }) => {
  if (target.matches("[data-dismiss]")) dismiss();
  if (target.matches("[data-copy-url], [data-copy-from]")) {
    const { copyUrl, copyFrom } = target.dataset;
    await navigator.clipboard.writeText(copyUrl ? await (await fetch(copyUrl)).text() : byId(copyFrom).value);
    target.textContent = "Copied";
    setTimeout(() => (target.textContent = "Copy"), 1500);
  }
});

// Captured, so that it runs before htmx sends the form.
document.addEventListener("change", ({ target }) => {
  if (target.id === "select-all") rowBoxes().forEach((box) => (box.checked = target.checked));
  else if (target.matches('[form="selection"]')) byId("select-all").checked = false;
  else if (target.id === "agent") ["model", "window"].forEach((id) => byId(id) && (byId(id).value = ""));
}, true);

// "All" means the skills that matched when it was ticked, so it does not outlive that list.
let selectedAll = "";
document.addEventListener("htmx:before:swap", () => (selectedAll = byId("select-all")?.value));
document.addEventListener("htmx:after:swap", () => {
  const all = byId("select-all");
  if (all && all.value !== selectedAll) all.checked = false;
});

// A plan that waits for an answer takes the focus, and gives it back.
let asker = null;
document.addEventListener("htmx:after:swap", () => {
  const question = document.querySelector("#toast [data-focus]");
  if (!question) return;
  asker = document.activeElement;
  question.removeAttribute("data-focus");
  question.focus();
});
function dismiss() {
  if (byId("toast").contains(document.activeElement)) asker?.focus();
  byId("toast").replaceChildren();
}

// A change that worked ends the selection.
document.addEventListener("refresh", () => byId("selection")?.reset());

document.addEventListener("htmx:finally:request", ({ detail: { ctx } }) => {
  if (ctx.sourceElement.id !== "poll" || ctx.request.signal?.aborted) return;
  byId("offline").hidden = Boolean(ctx.response) && ctx.response.status !== 401;
});

// A signed-out poll is answered with a page that must not replace this one.
document.addEventListener("htmx:before:response", (event) => {
  const { ctx } = event.detail;
  if (ctx.sourceElement.id === "poll" && ctx.response.status === 401) event.preventDefault();
});
