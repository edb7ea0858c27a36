// Ticking entries of the privilege log.
const form = document.getElementById("log");

function update({ target } = {}) {
  const picks = [...form.querySelectorAll("[name=pick]")];
  if (target?.matches("[data-pick-all]")) for (const pick of picks) pick.checked = target.checked;
  for (const button of form.querySelectorAll("[data-needs-picks]")) button.disabled = !picks.some((pick) => pick.checked);
}

if (form) {
  form.addEventListener("change", update);
  update();
}
