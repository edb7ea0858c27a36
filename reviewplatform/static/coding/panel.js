// The coding panel: one group of controls a field. Values are by field name, and an empty field is absent.
const same = (a, b) => JSON.stringify(a ?? null) === JSON.stringify(b ?? null);

class Control {
  constructor(box) {
    Object.assign(this, JSON.parse(box.dataset.rule), { box, inputs: [...box.querySelectorAll("input, textarea")] });
    // A radio button cannot be unticked, but a field must be clearable.
    box.addEventListener("click", ({ target }) => {
      if (target.type !== "radio") return;
      this.value = same(this.value, this.shown) ? null : this.value;
      box.dispatchEvent(new Event("input", { bubbles: true }));
    });
  }

  get value() {
    if (this.kind === "text") return this.inputs[0].value.trim() || null;
    const picked = this.inputs.filter((input) => input.checked).map((input) => JSON.parse(input.value));
    return this.kind === "choices" && picked.length ? picked : (picked[0] ?? null);
  }

  set value(value) {
    this.shown = value;
    if (this.kind === "text") this.inputs[0].value = value ?? "";
    else for (const input of this.inputs) input.checked = [value].flat().includes(JSON.parse(input.value));
  }

  isRequired(values) {
    if (!this.condition) return this.required;
    return [values.get(this.condition.field)].flat().some((value) => this.condition.values.includes(value));
  }

  /** What the field's key does: step to the next single value, or else take the focus. */
  step() {
    if (this.kind === "text" || this.kind === "choices") return this.inputs[0].focus();
    const next = this.inputs[this.inputs.findIndex((input) => input.checked) + 1];
    this.value = next ? JSON.parse(next.value) : null;
    this.box.dispatchEvent(new Event("input", { bubbles: true }));
  }
}

export class Panel {
  constructor(form) {
    this.controls = [...form.querySelectorAll(".coding-field")].map((box) => new Control(box));
    this.saved = new Map();
    form.addEventListener("input", () => this.markRequired());
  }

  /** `draft` holds changes that are not saved yet. */
  show(saved, draft = {}) {
    this.saved = new Map(Object.entries(saved));
    const values = new Map([...this.saved, ...Object.entries(draft)]);
    for (const control of this.controls) control.value = values.get(control.name) ?? null;
    this.markRequired();
  }

  /** Hints stand beside a field's name. They never touch its value. */
  suggest(suggestions = []) {
    for (const { name, box } of this.controls) {
      const textContent = suggestions.find(({ field }) => field === name)?.label ?? "";
      Object.assign(box.querySelector("[data-suggestion]"), { textContent, hidden: !textContent });
    }
  }

  get changes() {
    const changed = this.controls.filter(({ name, value }) => !same(value, this.saved.get(name)));
    return Object.fromEntries(changed.map(({ name, value }) => [name, value]));
  }

  /** What was on screen for each changed field, so that a colleague's newer value is not overwritten unseen. */
  get seen() {
    return Object.fromEntries(Object.keys(this.changes).map((name) => [name, this.saved.get(name) ?? null]));
  }

  /** The first required field that is empty, were `others` saved too. */
  unmet(others = {}) {
    const values = this.values(others);
    return this.controls.find((control) => control.value === null && control.isRequired(values));
  }

  values(others = {}) {
    return new Map([...this.saved, ...Object.entries({ ...this.changes, ...others })]);
  }

  markRequired() {
    const values = this.values();
    for (const control of this.controls) control.box.querySelector("[data-required]").hidden = !control.isRequired(values);
  }
}
