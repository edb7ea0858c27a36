// Pages with their boxes. A box is drawn, or words are selected, with the pointer or with the arrow keys.
import { element, place } from "./elements.js";

const SMALLEST = 4; // Pixels. Anything less is a click.

export class Pages {
  tool = "box";
  #words = new Map();
  #selection = null;

  constructor(root, state, desk) {
    Object.assign(this, { root, desk });
    this.pages = state.sizes.map(([width, height], index) => this.#build(index + 1, width / height, state.source));
  }

  /** The page that fills most of the window. */
  get current() {
    const middle = this.root.getBoundingClientRect().top + this.root.clientHeight / 2;
    return this.pages.findIndex((page) => page.getBoundingClientRect().bottom + 20 > middle) + 1 || this.pages.length;
  }

  draw(state, proposed, chosen) {
    for (const layer of this.root.querySelectorAll(".boxes")) layer.replaceChildren();
    const add = (part, area, box) => this.pages[part - 1]?.querySelector(".boxes").append(place(box, area));
    for (const { part, area } of proposed) add(part, area, element("div", "proposed"));
    for (const [part, area] of state.header_boxes) add(part, area, element("div", "covered automatic"));
    for (const { id, kind, part, area, reason } of state.redactions) {
      // In full it would hide the words under a box of one line.
      const label = id === chosen || kind === "page" ? reason : reason.replace(/([^\s-])[^\s-]*[\s-]*/gu, "$1").toUpperCase();
      const box = element("div", id === chosen ? "covered chosen" : "covered", element("span", "", label));
      add(part, kind === "page" ? [0, 0, 1, 1] : area, box);
    }
  }

  reveal({ part, area }) {
    const page = this.pages[part - 1];
    if (page) this.root.scrollTop = page.offsetTop + (area[1] ?? 0) * page.clientHeight - this.root.clientHeight / 3;
  }

  turn(step) {
    const page = this.pages[this.current - 1 + step];
    if (!page) return;
    this.root.scrollTop = page.offsetTop - 28;
    page.focus({ preventScroll: true });
  }

  redactWhole() {
    this.desk.add({ pages: String(this.current) });
  }

  redactSelection() {
    const words = this.#selected();
    if (words.length) this.desk.add({ words: words.map((word) => word.position) });
    this.select(null);
  }

  /** Arrows move from word to word or from line to line. */
  async move(key, extend) {
    const part = this.#selection?.part ?? this.current;
    const words = await this.#wordsOf(part);
    if (!words.length) return this.desk.say("No words were found on this page. Draw a box, or redact the whole page.");
    let to = 0;
    if (this.#selection) {
      const { area } = words[this.#selection.to];
      const lines = { ArrowUp: -1, ArrowDown: 1 }[key];
      const middle = (box) => (box[1] + box[3]) / 2;
      const beyond = (word) => lines * (middle(word.area) - middle(area)) > (area[3] - area[1]) / 2;
      to = lines ? nearest(words, [area[0], middle(area)], beyond) : this.#selection.to + (key === "ArrowLeft" ? -1 : 1);
      if (!words[to]) return;
    }
    this.select({ part, words, from: extend && this.#selection ? this.#selection.from : to, to });
    this.root.querySelector(".at")?.scrollIntoView({ block: "nearest" });
    this.desk.say(words[to].text);
  }

  select(selection) {
    this.#selection = selection;
    for (const old of this.root.querySelectorAll(".selected")) old.remove();
    for (const word of this.#selected()) {
      const box = element("div", word === selection.words[selection.to] ? "selected at" : "selected");
      this.pages[selection.part - 1].append(place(box, word.area));
    }
  }

  #selected() {
    const { words = [], from = 0, to = 0 } = this.#selection ?? {};
    return words.slice(Math.min(from, to), Math.max(from, to) + 1);
  }

  async #wordsOf(part) {
    if (!this.#words.has(part)) this.#words.set(part, (await this.desk.read(`parts/${part}/`)).items);
    return this.#words.get(part);
  }

  #build(part, shape, source) {
    const picture = Object.assign(element("img"), { loading: "lazy", alt: `Page ${part}`, draggable: false });
    picture.src = `${this.desk.url}parts/${part}/image/?source=${source}`;
    const page = element("div", "leaf", picture, element("div", "boxes"));
    Object.assign(page, { tabIndex: -1, onpointerdown: (event) => this.#drag(page, part, event) });
    page.style.aspectRatio = shape;
    this.root.append(element("p", "small muted", `Page ${part}`), page);
    return page;
  }

  async #drag(page, part, down) {
    if (down.button) return;
    const point = ({ clientX, clientY }) => {
      const { left, top, width, height } = page.getBoundingClientRect();
      return [(clientX - left) / width, (clientY - top) / height].map((share) => Math.min(Math.max(share, 0), 1));
    };
    const start = point(down);
    let end = start;
    const area = () => [Math.min, Math.max].flatMap((edge) => [edge(start[0], end[0]), edge(start[1], end[1])]);
    const band = element("div", "selected");
    const show = async () => {
      if (this.tool === "box") return page.append(place(band, area()));
      const words = await this.#wordsOf(part);
      if (words.length) this.select({ part, words, from: nearest(words, start), to: nearest(words, end) });
    };
    this.select(null);
    page.setPointerCapture(down.pointerId);
    page.onpointermove = (event) => {
      end = point(event);
      show();
    };
    page.onpointerup = page.onpointercancel = async ({ type }) => {
      page.onpointermove = page.onpointerup = page.onpointercancel = null;
      band.remove();
      if (type === "pointercancel") return this.select(null);
      const [left, top, right, bottom] = area();
      const sides = [(right - left) * page.clientWidth, (bottom - top) * page.clientHeight];
      const clicked = Math.max(...sides) < SMALLEST;
      if (clicked && this.desk.chooseAt(part, start)) return this.select(null);
      if (this.tool === "box") {
        if (Math.min(...sides) >= SMALLEST) this.desk.add({ marks: [{ kind: "box", part, area: area() }] });
        return;
      }
      await show();
      if (clicked && !this.#selected().some((word) => !distance(word.area, start))) this.select(null);
      this.redactSelection();
    };
  }
}

function distance([left, top, right, bottom], [x, y]) {
  return Math.max(left - x, x - right, 0) + 20 * Math.max(top - y, y - bottom, 0); // The line matters more.
}

function nearest(words, point, allowed = () => true) {
  const far = words.map((word) => (allowed(word) ? distance(word.area, point) : Infinity));
  return far.reduce((best, each, index) => (each < (far[best] ?? Infinity) ? index : best), -1);
}
