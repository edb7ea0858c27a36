// Drawing the review screen. Users' text only ever enters it as text.
import { highlight, nextMark as stepThrough } from "../documents/highlight.js";
import { listCounts, listedMarks } from "../documents/lists.js";
import { element } from "../elements.js";

export const byId = (id) => document.getElementById(id);
const { sought, field } = byId("screen").dataset;

function built(html) {
  const template = Object.assign(document.createElement("template"), { innerHTML: html });
  return document.adoptNode(template.content.firstElementChild);
}

/** Builds a document while it waits its turn, so that showing it is one swap. */
export function prepare(served) {
  const node = built(served.html);
  const competing = served.competing_html && built(served.competing_html);
  return { ...served, node, competing, marks: highlight(node, served.highlights) };
}

export function showDocument({ node, marks }) {
  byId("stage").replaceChildren(node);
  if (node.querySelector("[hx-get]")) htmx.process(node);
  const hits = Map.groupBy(marks, (mark) => mark.textContent.toLowerCase());
  const buttons = [...hits].map(([word, found]) =>
    element("button", { type: "button", onclick: () => nextMark(found) }, word, element("b", {}, found.length)),
  );
  byId("hits").hidden = !marks.length;
  byId("hits").lastElementChild.replaceChildren(...buttons);
  showLists();
  byId("main").scrollTop = 0;
  byId("main").focus({ preventScroll: true });
}

export function showWaiting(failure) {
  const text = failure ? "More documents will come as soon as the server answers." : "Finding your documents…";
  byId("hits").hidden = byId("lists").hidden = true;
  byId("stage").replaceChildren(element("p", { className: "empty muted" }, text));
}

export const nextMark = (marks) => stepThrough(byId("stage"), marks);
export const nextListed = () => nextMark(listedMarks(byId("stage")));

function showLists() {
  const rows = listCounts(byId("stage"));
  byId("lists").hidden = !rows.length;
  byId("lists").lastElementChild.replaceChildren(...rows);
}
byId("stage").addEventListener("htmx:afterSettle", showLists);

export function showRemarks(served) {
  const remark = (kind, ...parts) => element("div", { className: `notice prose ${kind}` }, ...parts);
  const remarks = (served?.questions ?? []).map(({ asked_by, text, answered_by, answer }) =>
    remark("", `${asked_by} asked: ${text}\n`, element("strong", {}, answered_by ? `${answered_by} answered: ${answer}` : "No answer yet.")),
  );
  if (served?.withheld) remarks.push(remark("", "You also have this document to code blind, so its decisions are hidden here. Skip it, and code it there first."));
  if (served?.competing) remarks.unshift(served.competing);
  else if (served && Object.hasOwn(served.values, field)) {
    remarks.push(remark("", `This was coded ${served.values[field] ? "" : "not "}${sought} before. Your decision replaces that one.`));
  }
  if (served?.lost) remarks.push(remark("warning", "This document has been coded, passed to a colleague or taken out of scope meanwhile. Skip it, or code it all the same."));
  byId("remarks").replaceChildren(...remarks);
}

const yesOrNo = (relevant) => (relevant ? ["Yes", "success"] : ["No", ""]);

/** `badge` gives a verdict's label and its kind. */
export function showVerdicts(verdicts, badge = yesOrNo) {
  for (const member of byId("stage").querySelectorAll("[data-member]")) {
    const verdict = verdicts.get(member.dataset.member);
    const [textContent, kind] = badge(verdict);
    Object.assign(member.firstElementChild, { className: `badge ${kind}`.trim(), textContent, hidden: verdict === undefined });
  }
}

export function showRecent(done, badge = yesOrNo) {
  const lines = done.slice(-6).reverse().map(({ document, verdict }) => {
    const [label, kind] = verdict === undefined ? ["Skip", "warning"] : badge(verdict);
    const href = document.node.querySelector("header a").href;
    const link = element("a", { href, target: "_blank" }, document.node.querySelector("h2").textContent);
    return element("li", {}, element("span", { className: `badge ${kind}` }, label), link);
  });
  byId("recent").hidden = !lines.length;
  byId("recent").lastElementChild.replaceChildren(...lines);
}

const CHANGES = {
  wording: "Its meaning is the same as before.",
  widening: "It is wider than before.",
  narrowing: "It is narrower than before.",
  both: "It is wider than before in part, and narrower in part.",
};

export function showRequest({ version, request, guidance, change }) {
  const texts = { version: version > 1 ? `(version ${version})` : "", request, guidance, change: CHANGES[change] };
  for (const place of document.querySelectorAll("[data-request]")) place.textContent = texts[place.dataset.request];
  for (const place of document.querySelectorAll("[data-guidance]")) place.hidden = !guidance;
}

export function showSaving({ outbox, failure, loaded }, { retry, dismiss }) {
  const waiting = outbox.waiting.length;
  const refused = outbox.refused;
  const trouble = (text, control) => element("div", { className: "notice error row spread" }, element("span", { className: "grow" }, text), control);
  const button = (label, onclick) => element("button", { type: "button", className: "small", onclick }, label);
  const troubles = refused.map((item) => trouble(`Not saved for ${item.id ?? "this review"}: ${item.refusal}`, button("Dismiss", () => dismiss(item))));
  if (failure) {
    const kept = waiting ? ` ${waiting} unsaved ${waiting > 1 ? "changes are" : "change is"} kept in this browser and will be sent again.` : "";
    const signIn = element("a", { href: "/sign-in/", target: "_blank", className: "button small" }, "Sign in");
    troubles.unshift(trouble(failure.message + kept, failure.signedOut ? signIn : button("Try now", retry)));
  }
  const fresh = element("div", {}, ...troubles);
  // Replacing an alert makes screen readers read it again.
  if (fresh.textContent !== byId("troubles").textContent) byId("troubles").replaceChildren(...troubles);
  const unsaved = refused.length + (failure ? waiting : 0);
  byId("saving").textContent = unsaved ? `${unsaved} not saved` : waiting ? "Saving…" : loaded ? "All saved" : "";
}
