const form = document.querySelector("#preparation");
const preview = document.querySelector("#preview");

// Enter, after typing a document's id, must not save the options and rebuild the matter.
form.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target.matches("input")) event.preventDefault();
});

// A long list of passages stays where it was scrolled to.
let scrolled = 0;
preview.addEventListener("htmx:beforeSwap", () => (scrolled = preview.querySelector(".passages")?.scrollTop ?? 0));
preview.addEventListener("htmx:afterSettle", () => preview.querySelector(".passages")?.scrollTo(0, scrolled));

for (const failure of ["htmx:responseError", "htmx:sendError"]) {
  form.addEventListener(failure, () => {
    const textContent = "The preview could not be brought up to date. Change an option to try again.";
    preview.querySelector(".stale")?.remove();
    preview.prepend(Object.assign(document.createElement("p"), { className: "notice error stale", role: "alert", textContent }));
  });
}

// An answer to earlier options would undo a box that has been ticked since.
form.addEventListener("input", () => window.htmx.trigger(form, "htmx:abort"));
