// A control for a list of criteria or decisions. Its value is `[{ id, text, checked, reason }]`.
// An item that is given already reworded also has its `stored` text.

import { element } from "../dom.js";
import { button } from "../parts.js";
import { textArea, textInput } from "./controls.js";

export class Rows {
  element;
  #list = element("ul", { class: "rows" });
  #add;
  #readers = new Map();
  #options;

  /** With `asksWhy`, rewording an item that is stored asks for a reason. */
  constructor({ noun, hasChecks, asksWhy }) {
    this.#options = { noun, hasChecks, asksWhy };
    this.#add = button(`Add a ${noun}`, () => this.#append({ text: "" }).focus());
    this.element = element("div", {}, this.#list, this.#add);
  }

  get value() {
    return [...this.#readers.values()].map((read) => read());
  }

  set value(items) {
    this.#readers.clear();
    this.#list.replaceChildren();
    for (const item of items) this.#append(item);
  }

  #append(item) {
    const { noun, hasChecks, asksWhy } = this.#options;
    const name = item.id ? `${noun} ${item.id}` : `new ${noun}`;
    const check = element("input", { type: "checkbox", "aria-label": `Met: ${name}` });
    const text = textArea({ rows: 1, "aria-label": `Text of ${name}` });
    const reason = textInput({
      "aria-label": `Why ${name} changes`,
      placeholder: "Why does it change?",
    });
    [check.checked, check.disabled, text.value] = [item.checked ?? false, !item.id, item.text];
    const stored = item.stored ?? text.value;
    reason.value = item.reason ?? "";
    const askWhy = () => {
      reason.required = Boolean(asksWhy && item.id && text.value.trim()) && text.value !== stored;
      reason.hidden = !reason.required;
    };
    text.addEventListener("input", askWhy);
    askWhy();
    const remove = () => {
      this.#readers.delete(row);
      this.#add.focus();
      row.remove();
    };
    const row = element(
      "li",
      {},
      hasChecks && check,
      element("div", {}, text, reason),
      button("✕", remove, { "aria-label": `Remove ${name}`, class: "quiet" }),
    );
    this.#readers.set(row, () => ({
      id: item.id,
      text: text.value,
      checked: check.checked,
      reason: reason.value,
    }));
    this.#list.append(row);
    return text;
  }
}
