// The form that approves work or sends it back.

import { element, fill } from "../dom.js";
import { textArea } from "./controls.js";
import { ADVICE, Form, Refusal, report, submitButton } from "./form.js";

export class ReviewForm {
  element;
  ref;
  #form;
  #note = textArea({
    "aria-label": "Review note",
    placeholder: "What must change, or a note with your approval",
  });
  #criteria = element("ul", { class: "rows" });
  #unmet = element(
    "details",
    {},
    element("summary", {}, "Criteria that are not met"),
    this.#criteria,
  );

  constructor(ref) {
    this.ref = ref;
    this.#form = new Form({
      "aria-label": `Review of ${ref}`,
      fields: [this.#note, this.#unmet],
      buttons: [
        submitButton("Approve", { value: "APPROVE" }),
        submitButton("Send back", { value: "REQUEST_CHANGES", class: null }),
      ],
      onSubmit: (verdict) => this.#submit(verdict),
    });
    this.element = this.#form.element;
  }

  get isDirty() {
    return Boolean(this.#note.value || this.#ticked.length);
  }

  show({ acceptanceCriteria }) {
    const ticked = this.#ticked;
    const claimed = acceptanceCriteria.filter(({ checked }) => checked);
    const row = ({ id, text }) =>
      element(
        "li",
        {},
        element("label", {}, element("input", { type: "checkbox", value: id }), text),
      );
    this.#unmet.hidden = !claimed.length;
    fill(this.#criteria, claimed.map(row));
    for (const box of this.#criteria.querySelectorAll("input"))
      box.checked = ticked.includes(box.value);
  }

  get #ticked() {
    return [...this.#criteria.querySelectorAll(":checked")].map((box) => box.value);
  }

  async #submit(verdict) {
    const note = this.#note.value.trim() || null;
    const isApproval = verdict === "APPROVE";
    if (!verdict) throw new Refusal({ message: "Choose Approve or Send back." });
    if (!isApproval && !note) throw new Refusal({ message: "Say in the note what must change." });
    if (isApproval && this.#ticked.length)
      throw new Refusal({
        message: "A criterion is marked as not met. Untick it, or send the work back.",
      });
    const input = {
      taskId: this.ref,
      verdict,
      note,
      uncheckCriteria: isApproval ? null : this.#ticked,
    };
    const payload = await this.#form.write("reviewSubmit", input, ADVICE);
    this.element.reset();
    return report(isApproval ? `Approved ${this.ref}.` : `Sent ${this.ref} back.`, payload);
  }
}
