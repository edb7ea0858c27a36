// What a reviewer has done and the server has not yet acknowledged. It is in the browser's storage before the screen
// moves on, so it outlives a closed tab. Every call in it is safe to send twice.
import { call } from "../api.js";

export class Outbox {
  constructor(owner) {
    this.prefix = `outbox:${owner}:`;
  }

  /** One storage key an item, so that two tabs cannot overwrite each other's. */
  get items() {
    const names = Object.keys(localStorage).filter((name) => name.startsWith(this.prefix));
    const items = names.map((name) => JSON.parse(localStorage.getItem(name))).filter(Boolean);
    return items.sort((a, b) => a.turn - b.turn);
  }

  get waiting() {
    return this.items.filter((item) => !item.refusal);
  }

  get refused() {
    return this.items.filter((item) => item.refusal);
  }

  add(item) {
    const turn = (this.items.at(-1)?.turn ?? 0) + 1;
    this.store({ ...item, turn, name: `${this.prefix}${turn}:${Math.random()}` });
  }

  store(item) {
    localStorage.setItem(item.name, JSON.stringify(item));
  }

  remove(item) {
    localStorage.removeItem(item.name);
  }

  /** What was typed for a document that waits for an answer. */
  draft(id) {
    return JSON.parse(localStorage.getItem(`draft-${this.prefix}${id}`)) ?? {};
  }

  keepDraft(id, values) {
    if (Object.keys(values).length) localStorage.setItem(`draft-${this.prefix}${id}`, JSON.stringify(values));
    else localStorage.removeItem(`draft-${this.prefix}${id}`);
  }

  /** Sends in order, and throws if an item must be tried again. One that is refused stays, with the reason. */
  async send() {
    for (let item; (item = this.waiting[0]); ) {
      try {
        await call(item.url, item.body, item.method);
        this.remove(item);
      } catch (failure) {
        if (!failure.refused) throw failure;
        this.store({ ...item, refusal: failure.message });
      }
    }
  }
}
