// The forms that add an edge to a task and remove one.

import { element } from "../dom.js";
import { labelled, refFor, refInput, select, textArea } from "./controls.js";
import { Form, report, submitButton } from "./form.js";

export const RELATIONS = {
  DEPENDS_ON: "Depends on",
  NEEDED_BY: "Needed by",
  RELATES_TO: "Relates to",
};
const FREED = "nowReady { ref } edge { statement }";

export class NewEdge {
  element;
  #form;
  #relation = select(Object.keys(RELATIONS), (relation) => RELATIONS[relation]);
  #other;
  #note = textArea({ required: "", placeholder: "What one task needs from the other" });

  constructor({ ref, project }) {
    this.#other = refInput(project.identifier, { required: "" });
    this.#form = new Form({
      class: "task-form",
      "aria-label": "New edge",
      fields: [
        element("div", { class: "narrow" }, labelled("Relation", this.#relation)),
        element("div", { class: "narrow" }, labelled("Other task", this.#other)),
        labelled("Why", this.#note),
      ],
      buttons: [submitButton("Add edge")],
      onSubmit: () => this.#create(ref, project.identifier),
    });
    this.element = this.#form.element;
  }

  get isDirty() {
    return Boolean(this.#other.value || this.#note.value);
  }

  async #create(ref, project) {
    const [relation, other] = [this.#relation.value, await refFor(project, this.#other.value)];
    const [sourceTaskId, targetTaskId] = relation === "NEEDED_BY" ? [other, ref] : [ref, other];
    const edgeType = relation === "RELATES_TO" ? relation : "DEPENDS_ON";
    const input = { sourceTaskId, targetTaskId, edgeType, note: this.#note.value };
    const payload = await this.#form.write("edgeCreate", input, FREED);
    this.#other.value = this.#note.value = "";
    return report(`Added: ${payload.edge.statement}.`, payload);
  }
}

export function edgeRemoval(edgeId, name) {
  const remove = async () => {
    const payload = await form.write("edgeRemove", { edgeId }, FREED);
    return report(`Removed: ${payload.edge.statement}.`, payload);
  };
  const form = new Form({
    buttons: [submitButton("Remove", { class: null, "aria-label": `Remove: ${name}` })],
    onSubmit: remove,
  });
  return form.element;
}
