// Sends files in pieces. After any failure it asks the server what has come, and goes on from there.
import { call, csrfToken, Failure } from "../api.js";

const PIECE_BYTES = 8 * 2 ** 20;
const FILES_AT_ONCE = 3;
const STALL_MS = 60_000;
const LONGEST_WAIT_MS = 8_000;
const MAX_SERVER_ERRORS = 20;

/** Resolves to the status and the answer. The status is 0 if the connection failed or stalled. */
function send(method, url, body, signal, onProgress) {
  return new Promise((resolve) => {
    const request = new XMLHttpRequest();
    const abort = () => request.abort();
    let watchdog = setTimeout(abort, STALL_MS);
    request.open(method, url);
    request.responseType = "json";
    request.setRequestHeader("Content-Type", "application/octet-stream");
    request.setRequestHeader("X-CSRFToken", csrfToken());
    request.upload.onprogress = ({ loaded }) => {
      clearTimeout(watchdog);
      watchdog = setTimeout(abort, STALL_MS);
      onProgress?.(loaded);
    };
    request.onloadend = () => {
      clearTimeout(watchdog);
      signal.removeEventListener("abort", abort);
      resolve([request.status, request.response]);
    };
    signal.addEventListener("abort", abort);
    request.send(body);
  });
}

function refuseIfFinal(status, answer) {
  if (status === 400) throw new Failure(answer?.detail ?? "The server refused a piece of the upload.");
  if (status === 401 || status === 403) throw new Failure("You are signed out. Sign in in another tab, then go on here.");
  if (status === 404) throw new Failure("The upload is no longer on the server. Start it again.");
  if (status === 413) throw new Failure("A proxy in front of the server refuses requests of 8 MB. Ask whoever runs it.");
}

async function sendFile(url, { file, path }, state, signal, report) {
  let failures = 0;
  let serverErrors = 0;
  while (state.received < file.size) {
    signal.throwIfAborted();
    const from = state.received;
    const piece = await file.slice(from, from + PIECE_BYTES).arrayBuffer().catch(() => {
      throw new Failure(`${path} cannot be read, or has changed since it was chosen. Choose it again.`);
    });
    const [status, answer] = failures
      ? await send("GET", url, null, signal)
      : await send("PUT", `${url}?offset=${from}`, piece, signal, (sent) => report(state, from + sent));
    signal.throwIfAborted();
    refuseIfFinal(status, answer);
    if (status === 200 && answer) {
      if (!failures) serverErrors = 0;
      failures = 0;
      report(state, (state.received = answer.received));
    } else {
      if (status === 500 && ++serverErrors > MAX_SERVER_ERRORS) throw new Failure("The server keeps failing. Try again later.");
      report(state, from, true);
      await new Promise((resolve) => setTimeout(resolve, Math.min(500 * 2 ** failures++, LONGEST_WAIT_MS)));
    }
  }
}

/** `chosen` is a list of {file, path}. Resolves to the upload's id once all of them have come. */
export async function transfer(api, chosen, { signal, onStart, onProgress }) {
  const files = chosen.map(({ file, path }) => ({ path, size: file.size, modified: String(file.lastModified) }));
  const upload = await call(api, { files });
  onStart(upload.id);
  let sent = 0;
  const report = (state, bytes, waiting = false) => {
    sent += bytes - (state.shown ?? 0);
    state.shown = bytes;
    onProgress(sent, upload.size, waiting);
  };
  for (const state of upload.files) if (state.received) report(state, state.received);
  const waiting = upload.files.values();
  const failed = new AbortController();
  const stopped = AbortSignal.any([signal, failed.signal]);
  const lane = async () => {
    for (const state of waiting) {
      await sendFile(`${api}${upload.id}/files/${state.index}/`, chosen[state.index], state, stopped, report);
    }
  };
  await Promise.all(Array.from({ length: FILES_AT_ONCE }, lane)).finally(() => failed.abort());
  return upload.id;
}
