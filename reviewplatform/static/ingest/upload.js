// The upload form. If a load is refused or paused, the files stay chosen and what was sent is not sent again.
import { Failure } from "../api.js";
import { transfer } from "./transfer.js";

const byId = (id) => document.getElementById(id);
const [form, errors, progress, send, pause] = ["upload", "upload-errors", "upload-progress", "send", "pause"].map(byId);
const [bar, status] = progress.children;
const zone = form.querySelector(".drop-zone");
const warnOnLeaving = (event) => event.preventDefault();
const count = (number) => number.toLocaleString("en");
let chosen = [];
let running;

function size(bytes) {
  const power = Math.min(3, Math.floor(Math.log2(bytes || 1) / 10));
  return `${(bytes / 1024 ** power).toFixed(power ? 1 : 0)} ${["bytes", "KB", "MB", "GB"][power]}`;
}

function choose(files) {
  // In one order however they were chosen, so that the server knows them again.
  chosen = files.sort((a, b) => (a.path < b.path ? -1 : 1));
  const tops = [...new Set(chosen.map(({ path }) => path.split("/")[0]))];
  const total = chosen.reduce((sum, { file }) => sum + file.size, 0);
  const more = tops.length > 1 ? ` and ${count(tops.length - 1)} more` : "";
  const summary = `${tops[0]}${more}: ${count(chosen.length)} file${chosen.length > 1 ? "s" : ""}, ${size(total)}`;
  byId("chosen").textContent = chosen.length ? summary : "No files were found there";
  errors.hidden = progress.hidden = true;
  send.textContent = "Upload and load";
}

async function filesIn(entry) {
  const ask = (method, owner) => new Promise((resolve, reject) => owner[method](resolve, reject));
  if (entry.isFile) return [{ file: await ask("file", entry), path: entry.fullPath.slice(1) }];
  const reader = entry.createReader();
  const found = [];
  for (let batch; (batch = await ask("readEntries", reader)).length; ) found.push(await Promise.all(batch.map(filesIn)));
  return found.flat(2);
}

function setBusy(busy) {
  zone.inert = send.disabled = busy;
  pause.hidden = progress.hidden = !busy;
  window[busy ? "addEventListener" : "removeEventListener"]("beforeunload", warnOnLeaving);
}

function fail(message) {
  errors.textContent = message;
  errors.hidden = false;
}

function showProgress(sent, total, waiting) {
  Object.assign(bar, { max: total, value: sent });
  const stage = waiting ? "The connection dropped. Trying again, from" : "Uploading:";
  status.textContent = `${stage} ${size(sent)} of ${size(total)}`;
}

async function startLoad(upload) {
  status.textContent = "Checking the files…";
  pause.hidden = true;
  const body = new FormData(form);
  body.delete("files");
  body.set("upload", upload);
  const answer = await fetch(form.action, { method: "POST", body, headers: { Accept: "application/json" } })
    .then((response) => response.json())
    .catch(() => ({ errors: ["The files are uploaded, but no answer came about the load. Reload the page to see."] }));
  if (!answer.url) throw new Failure(answer.errors.join("\n"));
  return answer.url;
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (!chosen.length) return fail("Choose at least one file.");
  if (chosen.length > Number(form.dataset.maxFiles)) {
    return fail(`Choose up to ${count(Number(form.dataset.maxFiles))} files at once. Put more than that in a zip file.`);
  }
  running = new AbortController();
  errors.hidden = true;
  bar.removeAttribute("value");
  status.textContent = "Starting…";
  setBusy(true);
  try {
    const onStart = (id) => document.querySelector(`[data-upload="${id}"]`)?.remove();
    const upload = await transfer(form.dataset.api, chosen, { signal: running.signal, onStart, onProgress: showProgress });
    const url = await startLoad(upload);
    setBusy(false);
    location.assign(url);
  } catch (error) {
    setBusy(false);
    if (error instanceof Failure) return fail(error.message);
    if (!running.signal.aborted) throw error;
    progress.hidden = false;
    status.textContent = `Paused at ${size(bar.value)}.`;
    send.textContent = "Go on";
    send.focus();
  }
});

pause.addEventListener("click", () => running.abort());

zone.addEventListener("change", ({ target }) => {
  choose([...target.files].map((file) => ({ file, path: file.webkitRelativePath || file.name })));
  target.value = ""; // Or choosing the same again would change nothing.
});

for (const name of ["dragover", "dragleave", "drop"]) {
  zone.addEventListener(name, async (event) => {
    event.preventDefault();
    zone.classList.toggle("over", name === "dragover");
    if (name !== "drop") return;
    const entries = [...event.dataTransfer.items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
    try {
      choose((await Promise.all(entries.map(filesIn))).flat());
    } catch {
      fail("Something in what was dropped cannot be read. Put it in a zip file.");
    }
  });
}
