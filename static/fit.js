// A plan can have thousands of steps, so the URL names only the unticked ones. Captured, to run before htmx sends.
document.addEventListener("change", ({ target }) => {
  if (!target.dataset.step) return;
  const field = document.getElementById("skip");
  const unticked = new Set(field.value.split(" ").filter(Boolean));
  if (target.checked) unticked.delete(target.dataset.step);
  else unticked.add(target.dataset.step);
  field.value = [...unticked].join(" ");
}, true);
