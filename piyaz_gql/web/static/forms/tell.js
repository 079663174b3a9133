// @ts-check
// The form that tells a running agent something.

import { textArea } from "./controls.js";
import { Form, submitButton } from "./form.js";

export class TellForm {
  element;
  #text;

  constructor(ref) {
    this.#text = textArea({
      rows: 1,
      required: "",
      "aria-label": `Message for the agent on ${ref}`,
      placeholder: "Tell it something",
    });
    const tell = async () => {
      await form.write("taskTell", { taskId: ref, text: this.#text.value });
      this.#text.value = "";
      return [`Sent. The agent on ${ref} keeps its work, and goes on with your message.`];
    };
    const form = new Form({
      class: "one-line",
      fields: [this.#text],
      buttons: [submitButton("Tell", { class: null })],
      onSubmit: tell,
    });
    this.element = form.element;
  }

  get isDirty() {
    return Boolean(this.#text.value);
  }
}
