// The form that changes a task.

import { fetchEditable } from "../data/queries.js";
import { button } from "../parts.js";
import { listed } from "../words.js";
import { confirmCancelling } from "./cancelling.js";
import { Form, Refusal, report, submitButton } from "./form.js";
import { changesOf, taskFields } from "./task-fields.js";

export class TaskEditor {
  element;
  #form;
  #fields;
  #task;
  #expectedVersion;

  constructor(task) {
    this.#fields = taskFields(task.project.identifier);
    this.#form = new Form({
      class: "task-form",
      "aria-label": `Edit ${task.ref}`,
      fields: this.#fields.map((field) => field.element),
      buttons: [submitButton("Save"), button("Discard changes", () => this.#reset(this.#task))],
      onSubmit: () => this.#save(),
    });
    this.element = this.#form.element;
    this.#reset(task);
  }

  get isDirty() {
    return this.#fields.some((field) => field.isDirty);
  }

  show(task) {
    if (task.version < this.#task.version) return;
    this.#task = task;
    for (const field of this.#fields) field.follow(task);
    // Over a clash the old version stands, so that a save cannot overwrite what was not yet seen.
    if (!this.#clashes.length) this.#expectedVersion = task.version;
  }

  get #clashes() {
    return this.#fields.filter((field) => field.clashes).map(({ name }) => name.toLowerCase());
  }

  #reset(task) {
    [this.#task, this.#expectedVersion] = [task, task.version];
    for (const field of this.#fields) field.reset(task);
    this.#form.clearProblem();
  }

  async #save() {
    const { ref } = this.#task;
    const expectedVersion = this.#expectedVersion; // of the fields as they are read here
    const changes = await changesOf(this.#fields);
    if (!Object.keys(changes).length) {
      this.#reset(this.#task);
      return ["There was nothing to save."];
    }
    if (changes.status === "DONE" && this.#task.status === "IN_REVIEW")
      throw new Refusal({ message: "Not saved. Approve it under Review, which shows the work." });
    if (changes.status === "CANCELLED") await confirmCancelling(this.#form, ref);
    try {
      const input = { taskId: ref, expectedVersion, ...changes };
      const payload = await this.#form.write("taskUpdate", input);
      this.#reset(payload.task);
      return report(`Saved ${ref}.`, payload);
    } catch (error) {
      if (error.code !== "VERSION_CONFLICT") throw error;
      return this.#saveOverTheirs();
    }
  }

  /** Goes on by itself if the other edit touched other fields. */
  async #saveOverTheirs() {
    const current = await fetchEditable(this.#task.ref);
    if (!current) throw new Refusal({ message: `${this.#task.ref} has been deleted.` });
    this.show(current);
    if (!this.#clashes.length) return this.#save();
    this.#expectedVersion = current.version;
    throw new Refusal({
      message: `Not saved: someone else has changed the ${listed(this.#clashes)}. Both are shown. Save again to keep yours.`,
    });
  }
}
