// Offers "More like the selection" while some of a document's text is selected.
import { csrfToken } from "../api.js";

const SHORTEST = 3;
const LONGEST = 50_000;

const form = Object.assign(document.createElement("form"), { method: "post", target: "_blank", hidden: true });
const field = (name) => form.appendChild(Object.assign(document.createElement("input"), { type: "hidden", name }));
const [text, token] = ["q", "csrfmiddlewaretoken"].map(field);
form.className = "like-selection";
form.append(Object.assign(document.createElement("button"), { textContent: "More like the selection" }));
form.addEventListener("mousedown", (event) => event.preventDefault()); // Or the press would clear the selection.
form.addEventListener("submit", () => {
  text.value = getSelection().toString().trim().slice(0, LONGEST);
  token.value = csrfToken();
});

document.addEventListener("selectionchange", () => {
  const selection = getSelection();
  const viewer = selection.anchorNode?.parentElement?.closest(".document");
  const link = selection.toString().trim().length >= SHORTEST && viewer?.querySelector("[data-alike]");
  form.hidden = !link;
  if (!link) return;
  form.action = link.pathname;
  if (!form.isConnected) document.body.append(form);
});
