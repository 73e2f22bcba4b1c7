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

// "Try a request" leads to a field.
const toTrial = () => location.hash === "#trial" && document.querySelector("#trial input[name=text]")?.focus();
addEventListener("hashchange", toTrial);
addEventListener("load", toTrial);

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
  ["page", "used", "lines", "differences"].forEach((name) => asked.delete(name));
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
  (document.querySelector("#toast .toast") ?? byId("content"))?.focus({ preventScroll: true });
}

function dismiss() {
  const hadFocus = document.activeElement.closest("#toast");
  byId("toast")?.replaceChildren();
  if (!hadFocus) return;
  asker?.focus();
  if (document.activeElement !== asker) (asker?.form?.querySelector("input:not([type=hidden])") ?? byId("content")).focus({ preventScroll: true });
}

// One action for a double click. By its second click, another button may be under the pointer.

let clickPosted = false;
on("click", (event) => {
  if (event.detail > 1 && clickPosted) {
    event.preventDefault();
    event.stopPropagation();
  } else clickPosted = Boolean(event.target.closest("button[hx-post], form[hx-post] button"));
}, true);

// The same for a key: a button waits until the page shows what it did.
const working = new Set();
const awaitingPage = new Set();
on("htmx:config:request", (event) => {
  const { sourceElement, request } = event.detail.ctx;
  if (request.method === "POST" && (working.has(sourceElement) || awaitingPage.has(sourceElement))) event.preventDefault();
});
on("htmx:before:request", ({ detail: { ctx } }) => {
  if (ctx.request.method === "POST" && ctx.sourceElement.matches("button, form")) working.add(ctx.sourceElement);
});
on("htmx:finally:request", ({ detail: { ctx } }) => {
  if (ctx.sourceElement.id === "poll") awaitingPage.clear();
  else if (ctx.response && working.has(ctx.sourceElement) && ctx.response.headers.has("HX-Trigger")) awaitingPage.add(ctx.sourceElement);
  working.delete(ctx.sourceElement);
});

// The server

on("htmx:finally:request", ({ detail: { ctx } }) => {
  if (ctx.request.signal?.aborted || !byId("offline")) return;
  byId("offline").hidden = Boolean(ctx.response);
  byId("signed-out").hidden = ctx.response?.status !== 401;
});

// A signed-out request is answered with a page that must not replace this one.
on("htmx:before:response", (event) => {
  if (event.detail.ctx.response.status === 401) event.preventDefault();
});

// What stays in view starts below the header, whose height depends on its text.
const header = document.querySelector(".top");
if (header) new ResizeObserver(() => document.documentElement.style.setProperty("--header", `${header.offsetHeight}px`)).observe(header);

// Left to itself htmx starts on a timer, and misses a click or a key that comes first.
htmx.initialize();
