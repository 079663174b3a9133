// The form that answers a question, or corrects its answer.

import { fetchStanding } from "../data/queries.js";
import { textArea } from "./controls.js";
import { Form, Refusal, report, submitButton } from "./form.js";

const wordingOf = ({ title, description }) =>
  description.startsWith(title) ? description : `${title}\n${description}`.trim();
const answerOf = ({ status, executionRecord }) => (status === "DONE" ? executionRecord : null);

export class AnswerForm {
  element;
  #form;
  #answer;
  #button = submitButton("Answer");
  #read; // the question as it stood when typing began

  constructor(ref) {
    this.#answer = textArea({ required: "", "aria-label": `Answer to ${ref}` });
    this.#form = new Form({
      fields: [this.#answer],
      buttons: [this.#button],
      onSubmit: () => this.#send(ref),
    });
    this.element = this.#form.element;
  }

  get isDirty() {
    return Boolean(this.#answer.value);
  }

  show(question) {
    if (this.isDirty) return;
    this.#read = question;
    const isAnswered = question.status === "DONE";
    this.#answer.placeholder = isAnswered ? "A corrected answer" : "Your answer";
    this.#button.textContent = isAnswered ? "Correct the answer" : "Answer";
  }

  async #send(ref) {
    const answer = this.#answer.value;
    const now = await fetchStanding(ref);
    if (!now) throw new Refusal({ message: `${ref} has been deleted.` });
    if (wordingOf(now) !== wordingOf(this.#read))
      this.#form.confirm(
        `Not sent: the question was reworded while you typed. It now reads:\n\n${wordingOf(now)}`,
        "Send my answer anyway",
      );
    if (![null, answer, answerOf(this.#read)].includes(answerOf(now)))
      this.#form.confirm(
        `Not sent: someone else has answered:\n\n${answerOf(now)}`,
        "Replace it with mine",
      );
    const [mutation, input] =
      now.status === "DONE"
        ? ["taskUpdate", { taskId: ref, executionRecord: answer }]
        : ["questionAnswer", { questionId: ref, answer }];
    const payload =
      answerOf(now) === answer
        ? {}
        : await this.#form.write(mutation, { ...input, expectedVersion: now.version });
    this.#answer.value = "";
    return report(`Answered ${ref}.`, payload);
  }
}
