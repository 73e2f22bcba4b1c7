// There can be thousands of boxes, so the URL names only those that differ from the advice, which is mostly a tick.

// Puts a box's ids into its form's hidden field, or takes them out if the box is as advised again.
function noteDifferenceFromAdvice({ target: box }) {
  if (!box.dataset.step) return;
  const field = document.getElementById(box.dataset.field ?? "skip");
  const differing = new Set(field.value.split(" ").filter(Boolean));
  const isAdvised = !Object.hasOwn(box.dataset, "unticked");
  for (const id of box.dataset.step.split(" ")) {
    if (box.checked === isAdvised) differing.delete(id);
    else differing.add(id);
  }
  field.value = [...differing].join(" ");
}

// Captured, so that it runs before htmx sends the form.
document.addEventListener("change", noteDifferenceFromAdvice, { capture: true });
