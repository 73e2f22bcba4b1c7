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

// A radio button that was once clicked ignores its attribute, so an Apply or an Undo would not show on it.
on("htmx:after:swap", (event) => {
  const ways = byId("ways");
  const isAnswerToChoice = event.detail.ctx.request.method === "POST"; // the page has yet to show it
  if (!ways || isAnswerToChoice) return;
  for (const radio of ways.querySelectorAll("[type=radio]")) radio.checked = radio.value === ways.dataset.chosen;
});

// The page's first sentence says what came of an Apply.
on("refresh", () => {
  if (asker?.id === "apply") scrollTo({ top: 0 });
});
