// The lists beside the document: proposals, redactions in force, and metadata.
import { button, element, whereIs } from "./elements.js";

const MOST_LISTED = 200;

function fill(id, rows, nothing = "") {
  const rest = rows.length > MOST_LISTED ? `And ${(rows.length - MOST_LISTED).toLocaleString()} more.` : "";
  const note = rows.length ? rest : nothing;
  document.getElementById(id).replaceChildren(...rows.slice(0, MOST_LISTED), ...(note ? [element("li", "muted", note)] : []));
}

export function listProposals(id, proposals, desk, nothing) {
  const rows = proposals.map((proposal, index) => {
    let shown = 0;
    const { text, note, count, words, keys, marks, telling } = proposal;
    const name = button(text, "text", `${id} show ${index}`, () => desk.surface.reveal(marks[shown++ % marks.length]));
    const about = [`${count}×`, note, telling ? "" : "a common word"].filter(Boolean).join(" · ");
    const row = element("li", "", element("div", "", name, element("span", "muted", about)));
    row.append(button("Redact", "small", `${id} redact ${index}`, () => desk.add({ words }, proposal.reason || undefined)));
    if (keys.length && desk.supervises) row.append(button("Leave", "small quiet", `${id} leave ${index}`, () => desk.release(keys)));
    return row;
  });
  fill(id, rows, nothing);
}

export function listRedactions({ redactions }, desk, chosen) {
  const rows = redactions.toReversed().map((each, index) => {
    const name = button(whereIs(each), "text", `show ${index}`, () => desk.choose(each, true));
    const row = element("li", each.id === chosen ? "chosen" : "", element("div", "", name, element("span", "muted", `${each.reason} · ${each.by}`)));
    row.append(button("Remove", "small quiet", `remove ${index}`, () => desk.remove([each])));
    return row;
  });
  fill("redactions", rows, "None yet.");
  document.getElementById("redaction-count").textContent = redactions.length || "";
}

export function listKept({ header_words, released }, desk) {
  const covered = header_words.map(({ text, keys }) => {
    const row = element("li", "", element("div", "", element("span", "", text), element("span", "muted", "Covered in the header too")));
    if (desk.supervises) row.append(button("Leave", "small quiet", `header ${text}`, () => desk.release(keys)));
    return row;
  });
  const left = released.map((key) => {
    const row = element("li", "", element("div", "", element("span", "", key), element("span", "muted", "May stand elsewhere")));
    if (desk.supervises) row.append(button("Revoke", "small quiet", `released ${key}`, () => desk.revoke(key)));
    return row;
  });
  fill("kept", [...covered, ...left]);
  const notice = document.getElementById("in-header");
  const named = header_words.slice(0, 3).map(({ text }) => text).join(", ") + (covered.length > 3 ? ` and ${covered.length - 3} more` : "");
  const remedy = desk.supervises ? "To let a word stand there, choose Leave beside it below." : "A supervisor can let a word stand there.";
  notice.textContent = `Blacked out in the header too, for holding a redacted word: ${named}. ${remedy}`;
  notice.hidden = !covered.length;
}

export function listMetadata({ metadata }, desk) {
  const rows = metadata.map(({ key, label, masked, cleared, needs_clearing }) => {
    const box = Object.assign(element("input"), { type: "checkbox", checked: cleared || !needs_clearing });
    Object.assign(box, { disabled: !needs_clearing || !desk.supervises, onchange: () => desk.clear(key, box.checked) });
    box.dataset.focus = `field ${key}`;
    const name = element("span", "muted", box.checked ? label : `${label} · withheld`);
    return element("li", "", element("label", "", box, element("div", "", name, element("span", "", masked))));
  });
  fill("metadata", rows, "It has none.");
}
