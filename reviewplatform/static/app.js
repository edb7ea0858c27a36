// Loaded in the head, so that the chosen theme applies before anything is painted.
const root = document.documentElement;
if (localStorage.theme) root.dataset.theme = localStorage.theme;

document.addEventListener("click", async ({ target }) => {
  if (target.closest("[data-toggle-theme]")) {
    const dark = (root.dataset.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "")) === "dark";
    localStorage.theme = root.dataset.theme = dark ? "light" : "dark";
    document.dispatchEvent(new Event("themechange"));
  }
  const copy = target.closest("[data-copy]");
  if (copy) {
    const input = document.getElementById(copy.dataset.copy);
    input.select();
    if (navigator.clipboard) {
      await navigator.clipboard.writeText(input.value);
      copy.textContent = "Copied";
    }
  }
});

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});
