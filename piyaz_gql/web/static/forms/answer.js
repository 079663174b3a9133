// The form that answers a question.

import { textArea } from "./controls.js";
import { ADVICE, Form, report, submitButton } from "./form.js";

export class AnswerForm {
  element;
  ref;
  #answer;

  constructor(ref) {
    this.ref = ref;
    this.#answer = textArea({
      required: "",
      "aria-label": `Answer to ${ref}`,
      placeholder: "Your answer",
    });
    const send = async () => {
      const payload = await form.write(
        "questionAnswer",
        { questionId: ref, answer: this.#answer.value },
        ADVICE,
      );
      this.#answer.value = "";
      return report(`Answered ${ref}.`, payload);
    };
    const form = new Form({
      fields: [this.#answer],
      buttons: [submitButton("Answer")],
      onSubmit: send,
    });
    this.element = form.element;
  }

  get isDirty() {
    return Boolean(this.#answer.value);
  }
}
