import { drawCharts } from "./figures.js";

const CONTROLS = "a, button, [tabindex]";
const byId = (id) => document.getElementById(id);

function draw() {
  const data = JSON.parse(byId("data").textContent);
  byId("under-way").hidden = !data.read;
  byId("outlook").hidden = !data.unread || data.next_step.action === "protocol";
  byId("no-recall").hidden = data.recall.length > 0;
  drawCharts(data, byId("data").dataset.sought);
}

/** Focus goes back only to a control with the same words, never to another that has taken its place. */
function replace(shown, part) {
  const focused = shown.contains(document.activeElement) && document.activeElement;
  const name = (control) => control.ariaLabel ?? control.textContent;
  const scrolled = shown.querySelector(".people")?.scrollTop;
  shown.replaceWith(part);
  if (scrolled) part.querySelector(".people").scrollTop = scrolled;
  if (focused) [...part.querySelectorAll(CONTROLS)].find((control) => name(control) === name(focused))?.focus({ preventScroll: true });
}

/** Only what has changed is replaced, and not while it is being pressed. */
async function refresh() {
  const answer = await fetch(location.href, { redirect: "error", signal: AbortSignal.timeout(20_000) });
  if (!answer.ok) throw new Error(answer.statusText);
  const fresh = new DOMParser().parseFromString(await answer.text(), "text/html");
  for (const part of fresh.querySelectorAll("[data-live]")) {
    const shown = byId(part.id);
    if (!shown.isEqualNode(part) && !shown.matches(":active")) replace(shown, part);
  }
  draw();
}

draw();
for (;;) {
  await new Promise((resolve) => setTimeout(resolve, byId("data").dataset.every * 1000));
  if (!document.hidden) byId("stale").hidden = await refresh().then(() => true, () => false);
}
