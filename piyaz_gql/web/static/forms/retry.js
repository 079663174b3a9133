// The forms that put a stuck task back in line, and that accept what has changed under a stale one.

import { textArea } from "./controls.js";
import { Form, report, submitButton } from "./form.js";

export class RetryForm {
  element;
  #task;
  #note;

  constructor(ref, name = "Retry") {
    this.#note = textArea({
      rows: 1,
      "aria-label": `Note for the next worker on ${ref}`,
      placeholder: "A note for the next worker",
    });
    const retry = async () => {
      const { version, status } = this.#task;
      const input = {
        taskId: ref,
        expectedVersion: version,
        resetAttempts: true,
        status: status === "IN_PROGRESS" ? "PLANNED" : undefined,
        handoverNote: this.#note.value.trim() || undefined,
      };
      const { hints } = await form.write("taskUpdate", input);
      this.#note.value = "";
      return report(`${ref} is back in line.`, { hints });
    };
    const form = new Form({
      fields: [this.#note],
      buttons: [submitButton(name)],
      onSubmit: retry,
    });
    this.element = form.element;
  }

  get isDirty() {
    return Boolean(this.#note.value);
  }

  show(task) {
    this.#task = task;
  }
}

export class AcknowledgeForm {
  element;
  #revision;

  constructor(ref) {
    const acknowledge = async () => {
      const input = { taskId: ref, acknowledgeRevision: this.#revision };
      return report(`${ref} is no longer stale.`, await form.write("taskUpdate", input));
    };
    const form = new Form({ buttons: [submitButton("It still holds")], onSubmit: acknowledge });
    this.element = form.element;
  }

  show(task, board) {
    this.#revision = board.revision;
  }
}
