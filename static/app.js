// The little that htmx cannot do under a strict content security policy.
const byId = (id) => document.getElementById(id);
const on = (...listener) => document.addEventListener(...listener);

// Keys

on("keydown", (event) => {
  if (event.key === "Escape") dismiss();
  if (event.target.matches("textarea, input:not([type=checkbox], [type=file])")) return;
  const command = event.ctrlKey || event.metaKey;
  if (event.key === "z" && command) byId("undo")?.click();
  if (event.key !== "/" || command) return;
  event.preventDefault();
  if (!byId("search")) return location.assign(`${document.querySelector('.tabs a[href*="/skills"]')?.href ?? "skills"}#search`);
  byId("search").scrollIntoView({ block: "center" }); // the answers come below it
  byId("search").focus();
  byId("search").select();
});

on("click", async ({ target }) => {
  if (target.matches("[data-dismiss]")) dismiss();
  if (target.matches("[data-copy-url], [data-copy-from]")) {
    const { copyUrl, copyFrom } = target.dataset;
    await navigator.clipboard.writeText(copyUrl ? await (await fetch(copyUrl)).text() : byId(copyFrom).value);
    target.textContent = "Copied";
    setTimeout(() => (target.textContent = "Copy"), 1500);
  }
});

// The address. A form's request cancels the one before it, so it starts from what was last asked for,
// and not from what the page shows.

const asked = new URLSearchParams(location.search);
let isTyping = false;
let wasTyping = false;

on("htmx:config:request", (event) => {
  const { sourceElement, sourceEvent, request } = event.detail.ctx;
  if (!sourceElement.dataset.owns) return;
  const before = `${asked}`;
  for (const name of sourceElement.dataset.owns.split(" ")) {
    if (request.body.get(name)) asked.set(name, request.body.get(name));
    else asked.delete(name);
  }
  // Leaving a field reports the text that was already sent.
  if (`${asked}` === before && sourceEvent.type !== "submit") return event.preventDefault();
  asked.delete("page");
  request.body = new URLSearchParams(asked);
  isTyping = sourceEvent.target.type === "search";
});

// A whole search is one step back.
on("htmx:before:history:update", ({ detail: { history } }) => {
  if (history.path === location.pathname + location.search || (isTyping && wasTyping)) history.type = "replace";
  wasTyping = isTyping;
});

// Captured, so that it runs before htmx sends the form.
on("change", ({ target }) => {
  if (target.id === "agent") ["model", "window"].forEach((id) => byId(id) && (byId(id).value = ""));
}, true);

// Toasts and the focus

let asker = null; // the control on the page that the toast answers
let focused = null;

on("htmx:before:request", ({ detail: { ctx } }) => {
  if (ctx.request.method === "POST" && !ctx.sourceElement.closest("#toast")) asker = ctx.request.submitter ?? ctx.sourceElement;
});
on("htmx:before:swap", () => (focused = document.activeElement));
on("htmx:after:swap", () => {
  const question = document.querySelector("#toast [data-focus]");
  question?.removeAttribute("data-focus");
  if (question) question.focus();
  else if (!focused.isConnected || focused.disabled) rescueFocus();
});

function rescueFocus() {
  (document.querySelector(".toast") ?? byId("content"))?.focus({ preventScroll: true });
}

function dismiss() {
  const hadFocus = document.activeElement.closest("#toast");
  byId("toast")?.replaceChildren();
  if (!hadFocus) return;
  asker?.focus();
  if (document.activeElement !== asker) (asker?.form?.elements[0] ?? byId("content")).focus({ preventScroll: true });
}

// Ticked rows

on("change", ({ target }) => {
  if (target.id === "select-all") document.querySelectorAll('[form="selection"]').forEach((box) => (box.checked = target.checked));
  else if (target.matches('[form="selection"]')) byId("select-all").checked = false;
});

// "All" means the skills that matched when it was ticked, so it does not outlive that list.
let selectedAll = "";
on("htmx:before:swap", () => (selectedAll = byId("select-all")?.value));
on("htmx:after:swap", () => {
  const all = byId("select-all");
  if (all && all.value !== selectedAll) all.checked = false;
});

// The ticks end when the change that was asked for with them has worked.
on("refresh", () => {
  if (asker?.form?.id !== "selection" || byId("toast").querySelector("#redo")) return;
  if (document.activeElement === asker) rescueFocus(); // its button is about to be hidden
  asker.form.reset();
});

// The poll

on("htmx:finally:request", ({ detail: { ctx } }) => {
  if (ctx.sourceElement.id !== "poll" || ctx.request.signal?.aborted) return;
  byId("offline").hidden = Boolean(ctx.response) && ctx.response.status !== 401;
});

// A signed-out poll is answered with a page that must not replace this one.
on("htmx:before:response", (event) => {
  const { ctx } = event.detail;
  if (ctx.sourceElement.id === "poll" && ctx.response.status === 401) event.preventDefault();
});

// Left to itself htmx starts on a timer, and misses a click or a key that comes first.
htmx.initialize();
