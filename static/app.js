// Does the little that htmx cannot do under a strict content security policy.

function byId(id) {
  return document.getElementById(id);
}

function on(type, listener, options) {
  document.addEventListener(type, listener, options);
}

// Keys

on("keydown", (event) => {
  if (event.key === "Escape") dismissToast();
  const isInTextField = event.target.matches("textarea, input:not([type=checkbox], [type=radio], [type=file])");
  if (isInTextField) return;
  const withCommandKey = event.ctrlKey || event.metaKey;
  if (event.key === "z" && withCommandKey) byId("undo")?.click();
  if (event.key === "/" && !withCommandKey) {
    event.preventDefault();
    goToSearch();
  }
});

// Focuses this page's search, or opens that of Skills if there is none.
function goToSearch() {
  const search = byId("search");
  if (!search) {
    const skillsTab = document.querySelector('.tabs a[href*="/skills"]');
    location.assign(`${skillsTab?.href ?? "skills"}#search`);
    return;
  }
  search.scrollIntoView({ block: "center" }); // the answers come below it
  search.focus();
  search.select();
}

// "Try a request" leads to a field.
function focusTrial() {
  if (location.hash === "#trial") document.querySelector("#trial input[name=text]")?.focus();
}

addEventListener("hashchange", focusTrial);
addEventListener("load", focusTrial);

// Copy buttons

on("click", async ({ target }) => {
  if (!target.matches("[data-copy-url]")) return;
  const response = await fetch(target.dataset.copyUrl);
  await navigator.clipboard.writeText(await response.text());
  target.textContent = "Copied";
  setTimeout(() => {
    target.textContent = "Copy";
  }, 1500);
});

// The address. A form's request cancels the one before it, so it starts from what was last asked for,
// and not from what the page shows.

const PAGE_NUMBERS = ["page", "used", "differences"];
const askedQuery = new URLSearchParams(location.search);
let isTyping = false;
let wasTyping = false;

// Sends the parameters that a form owns together with the rest of the address.
on("htmx:config:request", (event) => {
  const { sourceElement, sourceEvent, request } = event.detail.ctx;
  if (!sourceElement.dataset.owns) return;
  const queryBefore = askedQuery.toString();
  for (const name of sourceElement.dataset.owns.split(" ")) {
    const value = request.body.get(name);
    if (value) askedQuery.set(name, value);
    else askedQuery.delete(name);
  }
  const isUnchanged = askedQuery.toString() === queryBefore;
  if (isUnchanged && sourceEvent.type !== "submit") {
    event.preventDefault(); // leaving a field reports the text that was already sent
    return;
  }
  for (const name of PAGE_NUMBERS) askedQuery.delete(name);
  request.body = new URLSearchParams(askedQuery);
  isTyping = sourceEvent.target.type === "search";
});

// A whole search is one step back.
on("htmx:before:history:update", (event) => {
  const { history } = event.detail;
  const isSameAddress = history.path === location.pathname + location.search;
  if (isSameAddress || (isTyping && wasTyping)) history.type = "replace";
  wasTyping = isTyping;
});

function clearModelOfOtherAgent({ target }) {
  if (target.id !== "agent") return;
  for (const field of document.querySelectorAll("#model, #window")) field.value = "";
}

// Captured, so that it runs before htmx sends the form.
on("change", clearModelOfOtherAgent, { capture: true });

// Toasts and the focus

let asker = null; // the control on the page that the toast answers
let focusedBeforeSwap = null;

on("click", ({ target }) => {
  if (target.matches("[data-dismiss]")) dismissToast();
});

on("htmx:before:request", (event) => {
  const { sourceElement, request } = event.detail.ctx;
  const isInToast = sourceElement.closest("#toast");
  if (request.method === "POST" && !isInToast) asker = request.submitter ?? sourceElement;
});

on("htmx:before:swap", () => {
  focusedBeforeSwap = document.activeElement;
});

on("htmx:after:swap", (event) => {
  const question = document.querySelector("#toast [data-focus]");
  // A refresh can take a button away before the answer to its press arrives.
  const isLateAnswer = event.detail.ctx.request.method === "POST" && document.activeElement === byId("content");
  if (question) {
    question.removeAttribute("data-focus");
    question.focus();
  } else if (!focusedBeforeSwap.isConnected || focusedBeforeSwap.disabled || isLateAnswer) {
    rescueFocus();
  }
});

// Gives the focus to the toast or the page, when the element that had it is going.
function rescueFocus() {
  const refuge = document.querySelector("#toast .toast") ?? byId("content");
  refuge?.focus({ preventScroll: true });
}

// Closes the toast. If it had the focus, that goes back to the control that asked for it.
function dismissToast() {
  const hadFocus = document.activeElement.closest("#toast");
  byId("toast")?.replaceChildren();
  if (!hadFocus) return;
  asker?.focus();
  if (document.activeElement === asker) return;
  const firstField = asker?.form?.querySelector("input:not([type=hidden])");
  (firstField ?? byId("content")).focus({ preventScroll: true });
}

// One action for a double click. By its second click, another button may be under the pointer.

let lastClickPosted = false;

function ignoreRepeatedClick(event) {
  const isRepeat = event.detail > 1;
  if (isRepeat && lastClickPosted) {
    event.preventDefault();
    event.stopPropagation();
    return;
  }
  lastClickPosted = Boolean(event.target.closest("button[hx-post], form[hx-post] button"));
}

on("click", ignoreRepeatedClick, { capture: true });

// One action for a repeated key: a button waits until the page shows what it did.

const sending = new Set(); // the buttons and forms whose request is under way
const awaitingPage = new Set(); // those whose change is made, and not yet shown

on("htmx:config:request", (event) => {
  const { sourceElement, request } = event.detail.ctx;
  const isBusy = sending.has(sourceElement) || awaitingPage.has(sourceElement);
  if (request.method === "POST" && isBusy) event.preventDefault();
});

on("htmx:before:request", (event) => {
  const { sourceElement, request } = event.detail.ctx;
  if (request.method === "POST" && sourceElement.matches("button, form")) sending.add(sourceElement);
});

on("htmx:before:response", (event) => {
  const { sourceElement, response } = event.detail.ctx;
  const madeChange = sending.has(sourceElement) && response.headers.has("HX-Trigger");
  if (!madeChange) return;
  if (turnSwitch(sourceElement, response)) sending.delete(sourceElement);
  else awaitingPage.add(sourceElement);
});

on("htmx:finally:request", (event) => {
  const { sourceElement } = event.detail.ctx;
  if (sourceElement.id === "poll") awaitingPage.clear();
  sending.delete(sourceElement);
});

// Turns a switch as soon as the server has read its change back. Returns whether it did.
function turnSwitch(button, response) {
  const turned = response.headers.get("Switch-Turned");
  if (!turned || button.role !== "switch") return false;
  const { is_on: isOn, fields } = JSON.parse(turned);
  button.setAttribute("hx-vals", JSON.stringify(fields));
  button.setAttribute("aria-checked", isOn);
  return true;
}

// The server

// Says so on the page when the server does not answer, or does not know this browser.
on("htmx:finally:request", (event) => {
  const { request, response } = event.detail.ctx;
  if (request.signal?.aborted || !byId("offline")) return;
  byId("offline").hidden = Boolean(response);
  byId("signed-out").hidden = response?.status !== 401;
});

// A signed-out request is answered with a page that must not replace this one.
on("htmx:before:response", (event) => {
  if (event.detail.ctx.response.status === 401) event.preventDefault();
});

// What stays in view starts below the header, whose height depends on its text.
const header = document.querySelector(".top");
if (header) {
  const observer = new ResizeObserver(() => {
    document.documentElement.style.setProperty("--header", `${header.offsetHeight}px`);
  });
  observer.observe(header);
}

// Left to itself htmx starts on a timer, and misses a click or a key that comes first.
htmx.initialize();

// The search field shows before this script has run, so it may hold text that no listener has heard of.
const searchField = byId("search");
if (searchField && searchField.value !== searchField.defaultValue) {
  searchField.dispatchEvent(new Event("input", { bubbles: true }));
}
