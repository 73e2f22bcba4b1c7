// There can be thousands of boxes, so the URL names only those that differ from the advice, which is mostly a tick.
// Captured, to run before htmx sends.
document.addEventListener("change", ({ target }) => {
  if (!target.dataset.step) return;
  const field = document.getElementById(target.dataset.field ?? "skip");
  const differing = new Set(field.value.split(" ").filter(Boolean));
  const differs = target.checked === Object.hasOwn(target.dataset, "unticked");
  for (const id of target.dataset.step.split(" ")) differs ? differing.add(id) : differing.delete(id);
  field.value = [...differing].join(" ");
}, true);
