// The redaction screen. Each change is saved at once, and only what the server has kept is drawn.
import { call } from "../api.js";
import { Cells } from "./cells.js";
import { listKept, listMetadata, listProposals, listRedactions } from "./lists.js";
import { Pages } from "./pages.js";

const $ = (id) => document.getElementById(id);
const { url, prepareNext, supervises } = $("redacting").dataset;
let state = JSON.parse($("state").textContent);
let [found, asked, chosen, zoom] = [[], null, null, 1];
let saving = Promise.resolve();
const undoing = [];

const desk = {
  url,
  supervises: Boolean(supervises),
  say: (words) => ($("status").textContent = words),
  read: (path) => call(url + path, undefined, "GET").catch((failure) => Promise.reject(fail(failure))),
  add(what, reason = $("reason").value) {
    return change(async () => {
      state = await call(url, { ...what, reason, source: state.source });
      const { added } = state;
      if (added.length) undoing.push({ added });
      return added.length ? `Redacted: ${reason}.` : "That is redacted already.";
    });
  },
  remove(redactions) {
    return change(async () => {
      state = await call(`${url}remove/`, { ids: redactions.map(({ id }) => id) });
      undoing.push({ removed: redactions });
      return "Removed.";
    });
  },
  release: (keys) => set("released", () => [...state.released, ...keys]),
  revoke: (key) => set("released", () => state.released.filter((other) => other !== key)),
  clear(key, cleared) {
    const others = () => state.metadata.filter((entry) => entry.cleared && entry.key !== key).map((entry) => entry.key);
    return set("metadata", () => [...others(), ...(cleared ? [key] : [])]);
  },
  choose(redaction, reveal) {
    chosen = redaction?.id;
    if (reveal) desk.surface.reveal(redaction);
    if (redaction) desk.say(`${redaction.reason}, by ${redaction.by}. Delete removes it.`);
    draw();
    return Boolean(redaction);
  },
  chooseAt(page, [x, y]) {
    const under = ({ kind, area: [left, top, right, bottom] }) => kind === "page" || (left <= x && x <= right && top <= y && y <= bottom);
    return desk.choose(state.redactions.findLast((each) => each.part === page && under(each)));
  },
};
desk.surface = new (state.by_cell ? Cells : Pages)($("surface"), state, desk);

function fail(failure, lead = "") {
  Object.assign($("failure"), { hidden: false, textContent: lead + failure.message });
  return failure;
}

/** One at a time, in the order made. */
function change(work) {
  saving = saving.then(async () => {
    desk.say("Saving…");
    $("redacting").ariaBusy = "true";
    try {
      desk.say(await work());
      $("failure").hidden = true;
      if (asked) await find(asked);
    } catch (failure) {
      desk.say("");
      fail(failure, "Not saved. ");
      state = await call(url, undefined, "GET").then((now) => (now.source === state.source ? now : state), () => state);
    }
    $("redacting").ariaBusy = null;
    draw();
  });
  return saving;
}

function set(what, keys) {
  return change(async () => {
    state = await call(`${url}${what}/`, { keys: keys() }, "PUT");
    return "Saved.";
  });
}

async function undo() {
  const last = undoing.at(-1);
  if (!last) return "There is nothing to undo.";
  if (last.added) state = await call(`${url}remove/`, { ids: last.added });
  else {
    state = await call(url, { marks: last.removed, source: state.source });
    // They come back under new ids, by which an earlier step must now be undone.
    for (const step of undoing) if (step.added?.some((id) => last.removed.some((old) => old.id === id))) step.added.push(...state.added);
  }
  undoing.pop();
  return "Undone.";
}

async function find(question) {
  try {
    found = (await call(`${url}proposals/?${new URLSearchParams(question)}`, undefined, "GET")).proposals;
    asked = question;
    $("failure").hidden = true;
  } catch (failure) {
    [found, asked] = [[], null];
    fail(failure);
  }
  draw();
}

function draw() {
  const focus = document.activeElement.dataset.focus;
  const telling = state.repeats.filter((each) => each.telling);
  desk.surface.draw(state, [...found, ...telling].flatMap(({ marks }) => marks), chosen);
  listProposals("found", found, desk, asked ? "Nothing that is not redacted already." : "");
  listProposals("repeats", state.repeats, desk, "No redacted word is left anywhere else.");
  listRedactions(state, desk, chosen);
  listKept(state, desk);
  listMetadata(state, desk);
  $("accept-found").hidden = !found.length;
  $("all-repeats").hidden = !telling.length;
  $("repeats-card").hidden = !state.redactions.length;
  $("leftovers").textContent = state.leftovers ? `${state.leftovers} left over` : "";
  $("stale").hidden = !state.stale;
  $("finish").disabled = state.finished || state.stale || !state.redactions.length;
  $("finish").firstChild.textContent = state.finished ? "Finished" : "Mark as finished";
  document.querySelector('[data-do="undo"]').disabled = !undoing.length;
  if (focus && !document.activeElement.dataset.focus) (document.querySelector(`[data-focus="${CSS.escape(focus)}"]`) ?? $("surface")).focus();
}

function useTool(tool) {
  desk.surface.tool = $("surface").dataset.tool = tool;
  for (const name of ["box", "words"]) document.querySelector(`[data-do="${name}"]`).ariaPressed = String(name === tool);
}

function magnify(by) {
  zoom = Math.min(Math.max(zoom * by, 0.5), 3);
  $("surface").style.setProperty("--zoom", zoom);
}

const telling = (name) => state.repeats.filter((each) => each.telling).flatMap((each) => each[name]);
const actions = {
  box: () => useTool("box"),
  words: () => useTool("words"),
  whole: () => desk.surface.redactWhole(),
  name: () => desk.surface.redactName(),
  selection: () => desk.surface.redactSelection(),
  larger: () => magnify(1.25),
  smaller: () => magnify(0.8),
  undo: () => change(undo),
  personal: () => find({ find: "personal" }),
  found: () => desk.add(asked, asked.find === "personal" ? "Personal data" : undefined),
  repeats: () => desk.add({ words: telling("words") }),
  leave: () => desk.release(telling("keys")),
  clear: () => desk.remove(state.redactions),
  confirm: () => change(async () => ((state = await call(`${url}confirm/`, {})), "Confirmed.")),
  finish: () => change(async () => ((state = await call(`${url}finish/`, { version: state.version })), "Finished.")),
  help: () => $("keys").showModal(),
};
const keys = {
  j: () => desk.surface.turn(1),
  k: () => desk.surface.turn(-1),
  "/": () => $("query").focus(),
  Escape: () => (desk.surface.select(null), desk.choose(null)),
  Delete: () => state.redactions.filter(({ id }) => id === chosen).forEach((each) => desk.remove([each])),
};
keys.Backspace = keys.Delete;

document.addEventListener("click", async (event) => {
  actions[event.target.closest("[data-do]")?.dataset.do]?.();
  const link = event.target.closest("a[data-key]");
  if (link && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    const saved = $("redacting").ariaBusy ? saving.then(() => $("failure").hidden) : true;
    if (await saved) location.assign(link.href);
  }
});

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (target.matches('input:not([type="checkbox"]), select')) return key === "Escape" && $("surface").focus();
  if (event.ctrlKey || event.metaKey || event.altKey || $("keys").open || !$("use-keys").checked) return;
  const onSurface = target === document.body || ($("surface").contains(target) && !target.matches("button"));
  const control = document.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (onSurface && key.startsWith("Arrow")) desk.surface.move(key, event.shiftKey);
  else if (onSurface && key === "Enter") desk.surface.redactSelection();
  else if (/^[1-9]$/.test(key) && $("reason").options[key - 1]) {
    $("reason").selectedIndex = key - 1;
    $("reason").onchange();
  } else if (control && !control.closest("[hidden]")) control.click();
  else if (keys[key]) keys[key]();
  else return;
  event.preventDefault();
});

$("find").onsubmit = (event) => (event.preventDefault(), find({ find: "search", q: $("query").value }));
$("range").onsubmit = (event) => {
  event.preventDefault();
  desk.add(state.by_cell ? { sheet: desk.surface.current, cells: $("typed").value } : { pages: $("typed").value });
};
$("reason").onchange = () => desk.say(`Reason: ${(sessionStorage.redactionReason = $("reason").value)}.`);
if (state.reasons.includes(sessionStorage.redactionReason)) $("reason").value = sessionStorage.redactionReason;
$("use-keys").checked = localStorage.redactionKeys !== "off";
$("use-keys").onchange = () => (localStorage.redactionKeys = $("use-keys").checked ? "on" : "off");
addEventListener("beforeunload", (event) => $("redacting").ariaBusy && event.preventDefault());

draw();
// The next document is then ready when it is wanted. If this fails, its own screen will say why.
if (prepareNext) call(prepareNext, {}).catch(() => {});
