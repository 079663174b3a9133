// The form that adds a rule, or changes or removes one.

import { element } from "../dom.js";
import { labelled, linesOf, textArea } from "./controls.js";
import { Form, submitButton } from "./form.js";

const BLANK = { text: "", paths: [], tags: [] };

export class RuleForm {
  element;
  #form;
  #rule;
  #text = textArea({ required: "" });
  #paths = textArea({ rows: 1, placeholder: "One on each line" });
  #tags = textArea({ rows: 1, placeholder: "One on each line" });
  #untouched;

  constructor(project, rule = BLANK) {
    this.#rule = rule;
    const buttons = rule.id
      ? [
          submitButton("Save"),
          submitButton("Remove", { class: null, value: "remove", formnovalidate: "" }),
        ]
      : [submitButton("Add rule")];
    this.#form = new Form({
      class: "task-form",
      "aria-label": rule.id ? `Rule ${rule.id}` : "New rule",
      fields: [
        labelled(rule.id ? "Rule" : "New rule", this.#text),
        element("div", { class: "narrow" }, labelled("Only for paths", this.#paths)),
        element("div", { class: "narrow" }, labelled("Only for tags", this.#tags)),
      ],
      buttons,
      onSubmit: (choice) => this.#save(project, choice === "remove"),
    });
    this.element = this.#form.element;
    this.#reset();
  }

  get isDirty() {
    return JSON.stringify(this.#typed) !== this.#untouched;
  }

  get #typed() {
    return {
      text: this.#text.value,
      paths: linesOf(this.#paths.value),
      tags: linesOf(this.#tags.value),
    };
  }

  #reset() {
    const { text, paths, tags } = this.#rule;
    [this.#text.value, this.#paths.value, this.#tags.value] = [
      text,
      paths.join("\n"),
      tags.join("\n"),
    ];
    this.#untouched = JSON.stringify(this.#typed);
  }

  /** A rule never changes: an edit puts a new one in its place. */
  async #save(projectId, isRemoval) {
    const { id } = this.#rule;
    if (!isRemoval && !this.isDirty) return ["There was nothing to save."];
    const input = {
      projectId,
      removeRules: id && [id],
      addRules: isRemoval ? undefined : [this.#typed],
    };
    await this.#form.write("projectUpdate", input);
    this.#reset();
    return [isRemoval ? `Removed rule ${id}.` : "Saved the rule."];
  }
}
