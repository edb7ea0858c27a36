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

// Reading sends no request, and polling is not activity, so the server is told of keys, clicks and scrolling.
let reported = Date.now();
for (const type of ["keydown", "pointerdown", "wheel"]) addEventListener(type, reportActivity, { capture: true, passive: true });

async function reportActivity() {
  if (!Number(document.body.dataset.user) || Date.now() - reported < 30_000) return;
  reported = Date.now();
  const headers = { "X-CSRFToken": document.cookie.match(/(?:^|; )csrftoken=([^;]+)/)?.[1] ?? "" };
  const answer = await fetch("/account/activity/", { method: "POST", headers }).catch(() => null);
  if (answer?.status === 401) showSignedOut(answer.headers.get("X-Signed-Out"));
  if (answer?.ok) document.getElementById("signed-out")?.remove();
}

document.addEventListener("htmx:afterRequest", ({ detail: { xhr } }) => {
  if (xhr.status === 401) showSignedOut(xhr.getResponseHeader("X-Signed-Out"));
  if (xhr.status === 200) document.getElementById("signed-out")?.remove();
  if (xhr.status === 503 && xhr.getResponseHeader("Content-Type")?.includes("json")) showOutage(JSON.parse(xhr.responseText).detail);
  if (xhr.status === 200) document.getElementById("outage")?.remove();
});

function showOutage(sentence) {
  if (document.getElementById("outage")) return;
  document.body.append(Object.assign(document.createElement("p"), { id: "outage", className: "notice error", role: "alert", textContent: sentence }));
}

/** Signing in from another tab keeps what is typed in this one. The review screen has a bar of its own. */
function showSignedOut(reason) {
  if (document.querySelector("#signed-out, #troubles")) return;
  const notice = Object.assign(document.createElement("p"), { id: "signed-out", className: "notice error", role: "alert" });
  const link = Object.assign(document.createElement("a"), { href: "/sign-in/", target: "_blank", textContent: "Sign in" });
  notice.append(`${reason ?? "You are signed out."} `, link, " in a new tab, and go on here.");
  document.body.append(notice);
}
