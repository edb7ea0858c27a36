// Switching between a document's views.
import "./selection.js";

export function showView(root, name) {
  for (const button of root.querySelectorAll("[data-view]")) button.ariaPressed = button.dataset.view === name;
  for (const view of root.querySelectorAll("[data-shows]")) {
    view.hidden = view.dataset.shows !== name;
    if (!view.hidden && view.dataset.source && !view.src) load(view);
  }
}

export function nextView(root) {
  const buttons = [...root.querySelectorAll("[data-view]")];
  const next = buttons[(buttons.findIndex((button) => button.ariaPressed === "true") + 1) % buttons.length];
  if (next) showView(root, next.dataset.view);
}

/** No script runs in the frame, so this page sizes it and takes its key presses. */
function load(frame) {
  frame.addEventListener("load", () => {
    const inner = frame.contentDocument;
    frame.style.height = `${inner.documentElement.scrollHeight + 20}px`;
    inner.addEventListener("keydown", (event) => document.body.dispatchEvent(new KeyboardEvent("keydown", event)));
  });
  frame.src = frame.dataset.source;
}

document.addEventListener("click", ({ target }) => {
  if (target.dataset.view) showView(target.closest(".document"), target.dataset.view);
});
