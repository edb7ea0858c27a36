// The keys, buttons and upkeep that every review screen has.
import { call } from "../api.js";
import { nextView } from "../documents/viewer.js";
import { byId, nextListed } from "./screen.js";

const RENEW_AFTER = 2 * 60_000;

export function complain(text) {
  Object.assign(byId("unmet"), { textContent: text, hidden: !text });
}

export function act(action) {
  try {
    action();
  } catch (error) {
    complain("Not saved: this browser's storage is full or turned off.");
    throw error;
  }
}

export function open(dialog) {
  dialog.returnValue = "";
  dialog.showModal();
}

/** False, with a complaint, if a required field would be empty were `others` saved too. */
export function isComplete(panel, others) {
  const unmet = panel.unmet(others);
  if (!unmet) return true;
  complain(`${unmet.name} is required.`);
  unmet.inputs[0].focus();
  return false;
}

/** A supervisor may have changed the fields. Whatever is not saved yet is in the browser's storage, and outlives this. */
export function reloadIfFieldsChanged(queue, panel) {
  const idle = !queue.outbox.waiting.length && (!Object.keys(panel.changes).length || queue.outbox.refused.length);
  if (queue.loaded && queue.panelVersion !== byId("screen").dataset.panel && idle && !queue.closing) {
    queue.closing = true;
    location.reload();
  }
}

function useKeys(on) {
  localStorage.keys = on ? "on" : "off";
  byId("use-keys").checked = on;
  document.body.classList.toggle("keys-off", !on);
}

/** `own` has the screen's own actions, by the `data-action` of their buttons. `nextHit` is what the h key does. */
export function connect(queue, panel, own, nextHit) {
  const { outbox } = queue;
  const actions = {
    skip: () => queue.skip(panel.changes),
    undo: () => queue.undo(panel.changes),
    help: () => open(byId("help")),
    unskip: () => queue.post("skips/", {}, { method: "DELETE" }),
    async finish() {
      queue.closing = true;
      try {
        await outbox.send();
        await call(`${queue.api}release/`, {});
        location.assign(byId("screen").dataset.home);
      } catch {
        queue.closing = false;
        queue.sync();
      }
    },
    ...own,
  };

  document.addEventListener("click", ({ target, detail }) => {
    const button = target.closest("[data-action]");
    // The second click of a double click would code the next document unread.
    if (button && detail < 2) act(() => actions[button.dataset.action](button));
    // After the mouse has set a value, Space and the arrows must scroll the document, not change the value.
    if (detail && target.closest(".chip, .moves, #hits, #lists")) setTimeout(() => document.querySelector("dialog[open]") || byId("main").focus());
  });

  document.addEventListener("keydown", (event) => {
    if (document.querySelector("dialog[open]") || event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    if (event.key === "Escape") return byId("main").focus();
    if (event.target.matches("textarea, select") || !byId("use-keys").checked) return;
    // In lower case, since Caps Lock must not turn the keys off.
    const key = event.key.toLowerCase().replace(/^k$/, "u");
    const button = [...document.querySelectorAll("[data-key]")].find(({ dataset }) => dataset.key === key);
    const control = /^[1-9]$/.test(key) && panel.controls[key - 1];
    if (!button && !control && !["h", "l", "v"].includes(key)) return;
    event.preventDefault();
    // A key that is held down would code documents unread.
    if (event.repeat) return;
    if (button) button.click();
    else if (control) control.step();
    else if (key === "v") nextView(byId("stage"));
    else if (key === "l") nextListed();
    else nextHit();
  });

  byId("use-keys").addEventListener("change", ({ target }) => useKeys(target.checked));
  byId("coding").addEventListener("input", () => complain(""));
  byId("coding").addEventListener("submit", (event) => event.preventDefault());

  // Leases are renewed while someone is at work, and run out when they walk away.
  for (const sign of ["keydown", "pointermove", "wheel"]) {
    addEventListener(sign, () => {
      if (!queue.loaded || Date.now() - queue.syncedAt < RENEW_AFTER) return;
      queue.syncedAt = Date.now();
      queue.sync();
    }, { passive: true });
  }
  // On coming back to this tab, another may have coded what it shows.
  for (const sign of ["online", "focus"]) addEventListener(sign, () => queue.sync());
  addEventListener("beforeunload", (event) => {
    if (outbox.waiting.length || (!queue.closing && Object.keys(panel.changes).length)) event.preventDefault();
  });
  useKeys(localStorage.keys !== "off");
}
