// A workbook's cells, a window of them at a time. Ranges are selected as in a spreadsheet.
import { LAST_COLUMN, LAST_ROW, button, element, letters } from "./elements.js";

const STEPS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
const [ROWS, COLUMNS] = [100, 30];

export class Cells {
  current = 1;
  #corner = [0, 0];
  #selection = null;
  #drawn = null;
  #asked = 0;

  constructor(root, state, desk) {
    Object.assign(this, { root, desk, sizes: state.sizes, names: state.sheets });
    this.tabs = element("div", "row sheet-tabs");
    this.table = element("table", "grid");
    root.append(this.tabs, element("div", "grid-frame", this.table));
    this.table.onpointerdown = (event) => this.#point(event, event.shiftKey);
    this.table.onpointerover = (event) => event.buttons === 1 && this.#point(event, true);
    this.#show(1, [0, 0]);
  }

  draw(...drawn) {
    const [state, proposed] = (this.#drawn = drawn);
    const here = (marks) => marks.filter((mark) => mark.part === this.current && mark.kind === "cells");
    const [covering, proposing, selected] = [here(state.redactions), here(proposed), this.#area()];
    for (const cell of this.table.querySelectorAll("td")) {
      const holds = (area) => area[0] <= cell.row && cell.row <= area[2] && area[1] <= cell.column && cell.column <= area[3];
      const reason = covering.find(({ area }) => holds(area))?.reason;
      cell.title = reason ? `Redacted: ${reason}` : "";
      cell.classList.toggle("covered", Boolean(reason));
      cell.classList.toggle("proposed", proposing.some(({ area }) => holds(area)));
      cell.classList.toggle("selected", Boolean(selected && holds(selected)));
    }
    for (const tab of this.tabs.querySelectorAll(".sheet")) {
      tab.classList.toggle("covered", state.redactions.some(({ kind, part }) => kind === "name" && part === tab.part));
    }
  }

  async reveal({ part, area }) {
    const cell = area.length ? area.slice(0, 2) : [0, 0];
    const corner = [cell[0] - (cell[0] % ROWS), cell[1] - (cell[1] % COLUMNS)];
    if (part !== this.current || String(corner) !== String(this.#corner)) await this.#show(part, corner);
    this.table.tBodies[0].rows[cell[0] % ROWS]?.cells[1 + (cell[1] % COLUMNS)]?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  turn(step) {
    if (this.sizes[this.current - 1 + step]) this.#show(this.current + step, [0, 0]);
  }

  redactWhole() {
    const part = this.current;
    this.desk.add({ marks: [{ kind: "cells", part, area: [0, 0, LAST_ROW, LAST_COLUMN] }, { kind: "name", part }] });
  }

  redactName() {
    this.desk.add({ marks: [{ kind: "name", part: this.current }] });
  }

  redactSelection() {
    if (!this.#selection) return this.desk.say("Select cells first, or a column's letter or a row's number.");
    this.desk.add({ marks: [{ kind: "cells", part: this.current, area: this.#area() }] });
  }

  async move(key, extend) {
    const [columns, rows] = this.sizes[this.current - 1];
    const step = (at, axis) => Math.max(Math.min(at + STEPS[key][axis], [rows, columns][axis] - 1), 0);
    const to = this.#selection?.to.map(step) ?? this.#corner;
    this.select({ from: extend && this.#selection ? this.#selection.from : to, to });
    this.desk.say(`${letters(to[1])}${to[0] + 1}`);
    await this.reveal({ part: this.current, area: to });
  }

  select(selection) {
    this.#selection = selection;
    if (this.#drawn) this.draw(...this.#drawn);
  }

  #area() {
    const { from, to } = this.#selection ?? {};
    return from && [Math.min, Math.max].flatMap((edge) => [edge(from[0], to[0]), edge(from[1], to[1])]);
  }

  #point({ target: { row, column } }, extend) {
    if (row === undefined && column === undefined) return;
    const from = extend && this.#selection ? this.#selection.from : [row ?? 0, column ?? 0];
    this.select({ from, to: [row ?? LAST_ROW, column ?? LAST_COLUMN] });
  }

  async #show(part, [top, left]) {
    const asked = ++this.#asked;
    const { items } = await this.desk.read(`parts/${part}/?row=${top}&column=${left}`);
    if (asked !== this.#asked) return;
    if (part !== this.current) this.#selection = null;
    [this.current, this.#corner] = [part, [top, left]];
    const [width, height] = this.sizes[part - 1];
    const span = (first, most, size) => Array.from({ length: Math.max(Math.min(most, size - first), 1) }, (_, n) => first + n);
    const [rows, columns] = [span(top, ROWS, height), span(left, COLUMNS, width)];
    const values = new Map(items.map(({ area, text }) => [String(area), text]));
    const cell = (tag, text, at) => Object.assign(element(tag, "", text), at);
    const line = (row) => columns.map((column) => cell("td", values.get(`${row},${column}`) ?? "", { row, column }));
    this.table.replaceChildren(
      element("thead", "", element("tr", "", element("th"), ...columns.map((column) => cell("th", letters(column), { column })))),
      element("tbody", "", ...rows.map((row) => element("tr", "", cell("th", String(row + 1), { row }), ...line(row)))),
    );
    const tabs = this.names.map((name, index) => {
      const tab = button(name, "small sheet", `sheet ${index}`, () => this.#show(index + 1, [0, 0]));
      return Object.assign(tab, { part: index + 1, ariaPressed: String(index + 1 === part) });
    });
    const windows = [["Rows above", top - ROWS, left], ["Rows below", top + ROWS, left], ["Columns before", top, left - COLUMNS], ["Columns after", top, left + COLUMNS]]
      .filter(([, row, column]) => row >= 0 && column >= 0 && row < height && column < width)
      .map(([label, ...corner]) => button(label, "small quiet", label, () => this.#show(part, corner)));
    const focused = this.tabs.contains(document.activeElement);
    this.tabs.replaceChildren(...tabs, element("span", "push small muted", `Rows ${top + 1} to ${rows.at(-1) + 1} of ${Math.max(height, 1).toLocaleString()}`), ...windows);
    if (focused) this.root.focus();
    this.select(this.#selection);
  }
}
