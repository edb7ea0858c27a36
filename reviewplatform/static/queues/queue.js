// A reviewer's documents, a few ahead of the one on screen, kept in step with the server in the background.
import { Failure, call, newKey } from "../api.js";

// More would ride out a longer outage, but each is chosen by a model that has not seen the decisions before it.
const HELD = 5;
const LONGEST_PAUSE = 8000;

export class Queue extends EventTarget {
  documents = [];
  done = []; // What can be undone, newest last.
  verdicts = new Map(); // By id, for showing beside a family's members.
  failure = null;
  loaded = false;
  syncedAt = 0;
  #touched = new Set(); // Ids acted on since the running call for more began: its answer is stale about them.
  #running = false;
  #again = false;
  #pause = 0;
  #retry;

  constructor({ api, name, field, outbox, prepare }) {
    super();
    Object.assign(this, { api, name, field, outbox, prepare });
  }

  get current() {
    return this.documents[0];
  }

  decide(relevant, { changes: values, seen }, requestVersion) {
    this.save(relevant, { relevant, values, seen, request_version: requestVersion });
  }

  /** `verdict` is the value of the queue's own field, and `said` the decision as the queue's API takes it. */
  save(verdict, said) {
    const { current } = this;
    const key = newKey();
    const body = { document: current.id, queue: this.name, key, ...said };
    this.verdicts.set(current.id, verdict);
    this.#leave("decisions/", body, said.values, { verdict, path: "undo/", body: { key, queue: this.name } });
  }

  skip(draft) {
    const body = { document: this.current.id, queue: this.name };
    this.#leave("skips/", body, draft, { path: "skips/undo/", body });
  }

  ask(text, draft) {
    const { id } = this.current;
    this.done = []; // A question cannot be taken back, and an undo must not reach past it unnoticed.
    this.#leave("questions/", { document: id, text });
    this.outbox.keepDraft(id, draft);
  }

  undo(draft) {
    const { document, path, body } = this.done.at(-1);
    this.post(path, body, { id: document.id });
    this.done.pop();
    this.verdicts.set(document.id, document.values[this.field]);
    if (this.current) this.current.draft = draft;
    this.documents = [document, ...this.documents.filter(({ id }) => id !== document.id)];
    this.#changed();
  }

  /** Throws, and nothing moves, if the browser cannot store it. */
  post(path, body, { id, method } = {}) {
    this.outbox.add({ url: this.api + path, body, method, id });
    this.#touched.add(id);
    // After the paint, so that the next document is not kept waiting.
    setTimeout(() => this.sync());
  }

  async sync() {
    this.#again = true;
    if (this.#running) return;
    this.#running = true;
    clearTimeout(this.#retry);
    try {
      while (this.#again) {
        this.#again = false;
        await this.outbox.send();
        if (!this.closing) await this.#refill();
        [this.failure, this.#pause] = [null, 0];
        this.#changed();
      }
    } catch (failure) {
      if (!(failure instanceof Failure)) reportError(failure);
      this.failure = failure;
      this.#pause = Math.min(this.#pause * 2 || 500, LONGEST_PAUSE);
      this.#retry = setTimeout(() => this.sync(), this.#pause);
      this.#changed();
    } finally {
      this.#running = false;
    }
  }

  #leave(path, body, draft, reversal) {
    const document = this.current;
    this.post(path, body, { id: document.id });
    // An earlier refusal is settled by dealing with its document again.
    for (const item of this.outbox.refused) if (item.id === document.id) this.outbox.remove(item);
    this.outbox.keepDraft(document.id, {});
    this.documents.shift();
    if (reversal) this.done = [...this.done.slice(-99), { document: Object.assign(document, { draft }), ...reversal }];
    this.#changed();
  }

  async #refill() {
    this.#touched = new Set(this.outbox.waiting.map(({ id }) => id));
    const have = this.documents.map(({ id }) => id);
    const answer = await call(`${this.api}next/`, { count: HELD, queue: this.name, have, html: true });
    const refused = this.outbox.refused;
    this.done = this.done.filter(({ body }) => !refused.some((item) => body.key && item.body.key === body.key));

    const known = new Map(this.documents.map((document) => [document.id, document]));
    for (const document of answer.documents.filter(({ id }) => !known.has(id) && !this.#touched.has(id))) {
      const draft = refused.find((item) => item.id === document.id)?.body.values ?? this.outbox.draft(document.id);
      known.set(document.id, this.prepare({ ...document, draft }));
    }
    for (const id of answer.order.filter((id) => known.has(id) && !this.#touched.has(id))) known.get(id).values = answer.values[id];
    for (const [id, values] of Object.entries(answer.values)) if (!this.#touched.has(id)) this.verdicts.set(id, values[this.field]);
    // The document on screen is never taken from under the reader's eyes.
    const kept = this.documents.filter((document) => document === this.current || this.#touched.has(document.id));
    for (const document of kept) document.lost = !answer.order.includes(document.id) && !this.#touched.has(document.id);
    this.documents = [...new Set([...kept, ...answer.order.map((id) => known.get(id)).filter(Boolean)])];
    const { request, confirmed_version: confirmed, panel_version: panelVersion, left } = answer;
    Object.assign(this, { loaded: true, syncedAt: Date.now(), request, confirmed, panelVersion, left });
  }

  #changed() {
    this.dispatchEvent(new Event("change"));
  }
}
