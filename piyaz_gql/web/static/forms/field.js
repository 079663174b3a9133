// One field of a task in a form. It follows the stored task until the reader changes it.

import { element, fill } from "../dom.js";
import { button } from "../parts.js";
import { labelled } from "./controls.js";
import { mergeWhole } from "./merging.js";

const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

export class Field {
  element;
  #definition;
  #theirs = element("div", { class: "theirs" });
  #task;
  #stored;
  #untouched;
  #latest;

  /**
   * `read(task)` gives the control's value, and `changes(value, before)` a part of an update.
   * `merge` is one of merging.js's.
   */
  constructor(definition) {
    const { name, control, isNarrow } = (this.#definition = definition);
    const input = control.element
      ? element(
          "div",
          { class: "field", role: "group", "aria-label": name },
          element("span", {}, name),
          control.element,
        )
      : labelled(name, control);
    this.element = element("div", { class: isNarrow ? "narrow" : null }, input, this.#theirs);
  }

  get name() {
    return this.#definition.name;
  }

  get isDirty() {
    return !same(this.#definition.control.value, this.#untouched);
  }

  get clashes() {
    const isChangedByBoth = this.isDirty && !same(this.#latest, this.#stored);
    return isChangedByBoth && !same(this.#merged(true), this.#merged(false));
  }

  get changes() {
    return this.isDirty ? this.#definition.changes(this.#merged(true), this.#latest) : {};
  }

  #merged(keepsMine) {
    const { control, merge = mergeWhole } = this.#definition;
    return merge({ before: this.#stored, mine: control.value, theirs: this.#latest }, keepsMine);
  }

  reset(task) {
    const { control, read } = this.#definition;
    control.value = this.#stored = this.#latest = read(task);
    this.#untouched = control.value; // a control may change line endings
    fill(this.#theirs);
  }

  /** Takes someone else's value, unless that would wipe the reader's. Then it shows both. */
  follow(task) {
    const { control, read, describe = String } = this.#definition;
    this.#task = task;
    const theirs = (this.#latest = read(task));
    if (same(theirs, this.#stored)) return fill(this.#theirs);
    if (!this.isDirty || same(theirs, control.value)) return this.reset(task);
    const useTheirs = () => {
      const merged = this.#merged(false);
      this.reset(this.#task);
      control.value = merged;
    };
    fill(
      this.#theirs,
      element("strong", {}, "Someone else has changed this to:"),
      element("p", {}, describe(theirs) || "(nothing)"),
      button("Use theirs", useTheirs),
    );
  }
}
