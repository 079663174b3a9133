// @ts-check
// The form that reopens finished work, takes it back, or says that it still holds.

import { fetchBuiltOnBy } from "../data/queries.js";
import { listed, number } from "../words.js";
import { textArea } from "./controls.js";
import { Form, Refusal, report, submitButton } from "./form.js";

const CHOICES = {
  redo: {
    name: "Redo",
    title: "Hand it out again, to be mended",
    mutation: "taskRedo",
    done: (ref) => `${ref} is back in line.`,
  },
  revert: {
    name: "Revert",
    title: "Take its code out, and cancel it",
    mutation: "taskRevert",
    done: (ref, added) => `Added ${added.ref}, which reverts ${ref}.`,
  },
  rebuild: {
    name: "Revert and redo",
    title: "Take its code out, and hand it out again",
    mutation: "taskRevert",
    input: { redo: true },
    done: (ref, added) => `Added ${added.ref}, which reverts ${ref}. Then ${ref} is built again.`,
  },
  acknowledge: { name: "It still holds" },
};

export class RedoForm {
  element;
  #form;
  #note;

  /** `choices` are keys of CHOICES. */
  constructor(ref, choices) {
    this.#note = textArea({
      rows: 1,
      "aria-label": `What is wrong with ${ref}`,
      placeholder: "What is wrong, or what must change",
    });
    const buttonFor = (value) =>
      submitButton(CHOICES[value].name, { value, title: CHOICES[value].title, class: null });
    this.#form = new Form({
      "aria-label": `Redo ${ref}`,
      fields: [this.#note],
      buttons: choices.map(buttonFor),
      onSubmit: async (choice) => {
        if (!choice) throw new Refusal({ message: "Choose with one of the buttons." });
        const lines = await (choice === "acknowledge"
          ? this.#keep(ref)
          : this.#reopen(ref, choice));
        this.#note.value = "";
        return lines;
      },
    });
    this.element = this.#form.element;
  }

  get isDirty() {
    return Boolean(this.#note.value);
  }

  async #keep(ref) {
    const payload = await this.#form.write("taskAcknowledge", { taskId: ref });
    return report(`${ref} stays as it is.`, payload);
  }

  async #reopen(ref, choice) {
    const { name, mutation, input, done } = CHOICES[choice];
    const note = this.#note.value.trim();
    if (!note) throw new Refusal({ message: "Say in the note what is wrong." });
    const builtOn = await fetchBuiltOnBy(ref);
    if (builtOn?.totalCount)
      this.#form.confirm(`Finished work builds on ${ref}: ${namesOf(builtOn)}.`, `${name} anyway`);
    const given = { taskId: ref, note, ...input };
    const payload = await this.#form.write(mutation, given);
    return report(done(ref, payload.task), payload);
  }
}

function namesOf({ nodes, totalCount }) {
  const names = nodes.map(({ ref, title }) => `${ref} “${title}”`);
  const unlisted = totalCount - nodes.length;
  return listed(unlisted ? [...names, `${number(unlisted)} more`] : names);
}
