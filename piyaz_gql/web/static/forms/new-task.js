// The form that adds a task.

import { go } from "../place.js";
import { labelled, select } from "./controls.js";
import { Form, report, submitButton } from "./form.js";
import { changesOf, taskFields } from "./task-fields.js";

const KINDS = { WORK: "Work, for an agent", QUESTION: "A question, for a person" };
const BLANK = {
  status: "PLANNED",
  priority: "NORMAL",
  acceptanceCriteria: [],
  decisions: [],
  files: [],
  tags: [],
  assignees: [],
};
// What a TaskInput calls the lists that an update adds to.
const LISTS = {
  addCriteria: "acceptanceCriteria",
  addDecisions: "decisions",
  addFiles: "files",
  addTags: "tags",
  addAssignees: "assignees",
};

export class NewTask {
  element;
  #form;
  #fields;
  #kind = select(Object.keys(KINDS), (kind) => KINDS[kind]);

  constructor(project) {
    this.#fields = taskFields(project);
    this.#form = new Form({
      class: "task-form",
      "aria-label": "New task",
      fields: [...this.#fields.map((field) => field.element), labelled("Kind", this.#kind)],
      buttons: [submitButton("Add task")],
      onSubmit: () => this.#create(project),
    });
    this.element = this.#form.element;
    this.#clear();
  }

  get isDirty() {
    return this.#fields.some((field) => field.isDirty);
  }

  #clear() {
    for (const field of this.#fields) field.reset(BLANK);
    this.#kind.selectedIndex = 0;
  }

  async #create(projectId) {
    const given = Object.entries(await changesOf(this.#fields)).map(([key, value]) => [
      LISTS[key] ?? key,
      value,
    ]);
    const task = { status: BLANK.status, kind: this.#kind.value, ...Object.fromEntries(given) };
    const payload = await this.#form.write("taskCreate", { projectId, task });
    this.#clear();
    go({ task: payload.task.ref, panel: "edges" });
    return report(`Added ${payload.task.ref}.`, payload);
  }
}
