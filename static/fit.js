// The Fit page. It uses app.js.

// After Add, the next name can be typed at once.
on("click", ({ target }) => {
  if (!target.matches("#found .add")) return;
  byId("search").focus({ preventScroll: true });
  byId("search").select();
});

// A result's menu closes once something is chosen in it, on a click elsewhere, and on Escape.
function closeMenu() {
  const menu = document.querySelector(".more[open]");
  if (!menu) return;
  if (menu.contains(document.activeElement)) menu.querySelector("summary").focus();
  menu.open = false;
}

on("click", ({ target }) => {
  if (!target.matches(".more summary")) closeMenu();
});

on("keydown", (event) => {
  if (event.key === "Escape") closeMenu();
});

// The way that was just clicked. Until the page shows it, an answer that was already under way must not take it back.
let clickedWay = null;

on("click", ({ target }) => {
  if (target.matches("#ways [type=radio]")) clickedWay = target.value;
  else if (target.matches("button")) clickedWay = null;
});

on("htmx:finally:request", (event) => {
  const { sourceElement, response } = event.detail.ctx;
  const isRefusedChoice = sourceElement.name === "way" && !response?.headers.has("HX-Trigger");
  if (isRefusedChoice) clickedWay = null;
});

// A radio button that was once clicked ignores its attribute, so an Apply or an Undo would not show on it.
on("htmx:after:swap", () => {
  const ways = byId("ways");
  if (!ways) return;
  if (clickedWay === ways.dataset.chosen) clickedWay = null;
  const shown = clickedWay ?? ways.dataset.chosen;
  for (const radio of ways.querySelectorAll("[type=radio]")) radio.checked = radio.value === shown;
});

// The page's first sentence says what came of an Apply.
on("refresh", () => {
  if (asker?.id === "apply") scrollTo({ top: 0 });
});
