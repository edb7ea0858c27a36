// Calling the REST API as the signed-in person.
const TIMEOUT = 20_000;

/** `refused` is true if the server has read the call and will never take it; otherwise it is worth sending again. */
export class Failure extends Error {
  constructor(message, { refused = false, signedOut = false } = {}) {
    super(message);
    Object.assign(this, { refused, signedOut });
  }
}

/** The cookie, not the page's copy: signing in again in another tab changes it. */
export const csrfToken = () => document.cookie.match(/(?:^|; )csrftoken=([^;]+)/)?.[1] ?? "";

export async function call(url, body, method = "POST") {
  let answer, data;
  try {
    answer = await fetch(url, {
      method,
      headers: { "Content-Type": "application/json", "X-CSRFToken": csrfToken(), "X-Page-User": document.body.dataset.user },
      body: JSON.stringify(body),
      redirect: "error",
      signal: AbortSignal.timeout(TIMEOUT),
    });
    data = answer.headers.get("Content-Type")?.includes("json") ? await answer.json() : undefined;
  } catch {
    throw new Failure("The server cannot be reached.");
  }
  if (answer.status === 204 || (answer.ok && data)) return data;
  const refused = data && ([400, 409].includes(answer.status) || (answer.status === 404 && data.document));
  if (refused) throw new Failure(Object.values(data).flat().join(" "), { refused: true });
  if ([401, 403].includes(answer.status)) throw new Failure(answer.headers.get("X-Signed-Out") ?? "You are signed out.", { signedOut: true });
  if (answer.status === 404) throw new Failure("This matter is no longer open to you.");
  if (answer.status === 503 && data?.detail) throw new Failure(data.detail);
  throw new Failure(`The server answered with an error (${answer.status}).`);
}

/** A name for one save, so that sending it twice adds nothing. randomUUID would need HTTPS. */
export function newKey() {
  return Array.from(crypto.getRandomValues(new Uint32Array(4)), (part) => part.toString(16).padStart(8, "0")).join("");
}
