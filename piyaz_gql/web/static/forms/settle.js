// @ts-check
// The form that settles an entry of "Needs you" by giving its task a status.

import { confirmCancelling } from "./cancelling.js";
import { Form, report, submitButton } from "./form.js";

const OUTCOMES = { PLANNED: "is planned", CANCELLED: "is cancelled" };

export class StatusForm {
  element;
  #version;

  /** `names` has the name of a button for each status on offer. The first is the usual one. */
  constructor(ref, names) {
    const settle = async (status) => {
      const input = { taskId: ref, status, expectedVersion: this.#version };
      if (status === "CANCELLED") await confirmCancelling(form, ref);
      return report(`${ref} ${OUTCOMES[status]}.`, await form.write("taskUpdate", input));
    };
    const buttons = Object.entries(names).map(([value, name], place) =>
      submitButton(name, { value, class: place ? null : "primary" }),
    );
    const form = new Form({ buttons, onSubmit: settle });
    this.element = form.element;
  }

  show({ version }) {
    this.#version = version;
  }
}
