/** Children that are strings stay text. */
export function element(tag, className = "", ...children) {
  const made = Object.assign(document.createElement(tag), className ? { className } : {});
  made.append(...children);
  return made;
}

/** `key` lets the focus find the button again when its list is drawn anew. */
export function button(label, className, key, onclick) {
  const made = Object.assign(element("button", className, label), { type: "button", onclick });
  made.dataset.focus = key;
  return made;
}

export function place(box, [left, top, right, bottom]) {
  box.style.inset = [top, 1 - right, 1 - bottom, left].map((share) => `${100 * share}%`).join(" ");
  return box;
}

export const LAST_ROW = 2 ** 20 - 1;
export const LAST_COLUMN = 2 ** 14 - 1;

export function letters(column) {
  return (column > 25 ? letters(Math.floor(column / 26) - 1) : "") + String.fromCharCode(65 + (column % 26));
}

export function whereIs({ kind, part, area }) {
  if (kind === "box" || kind === "page") return `${kind === "page" ? "All of page" : "Page"} ${part}`;
  if (kind === "name") return `Name of sheet ${part}`;
  const [top, left, bottom, right] = area;
  const [columns, rows] = [!top && bottom === LAST_ROW, !left && right === LAST_COLUMN];
  if (columns && rows) return `All of sheet ${part}`;
  const ends = [[top, left], [bottom, right]].map(([row, column]) => (rows ? "" : letters(column)) + (columns ? "" : row + 1));
  return `Sheet ${part}, ${ends[0] === ends[1] && !rows && !columns ? ends[0] : ends.join(":")}`;
}
