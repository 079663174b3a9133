// The forms that add an edge to a task and remove one.

import { fetchStanding } from "../data/queries.js";
import { element } from "../dom.js";
import { remark } from "../parts.js";
import { labelled, refFor, refInput, select, textArea } from "./controls.js";
import { Form, report, submitButton } from "./form.js";

export const RELATIONS = {
  DEPENDS_ON: "Depends on",
  NEEDED_BY: "Needed by",
  RELATES_TO: "Relates to",
};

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
    const payload = await this.#form.write("edgeCreate", input);
    this.#other.value = this.#note.value = "";
    return report(`Added: ${payload.edge.statement}.`, payload);
  }
}

/** `onRemoved` gets a form that puts the edge back. */
export function edgeRemoval(edge, name, onRemoved) {
  const remove = async () => {
    if (await mayFreeWork(edge))
      form.confirm(
        `Without this edge, agents may start ${edge.sourceTask.ref} at once.`,
        "Remove it anyway",
      );
    const payload = await form.write("edgeRemove", { edgeId: edge.id });
    onRemoved(edgeRestoration({ ...edge, ...payload.edge }));
    return report(`Removed: ${payload.edge.statement}.`, payload);
  };
  const form = new Form({
    buttons: [submitButton("Remove", { class: null, "aria-label": `Remove: ${name}` })],
    onSubmit: remove,
  });
  return form.element;
}

async function mayFreeWork({ edgeType, sourceTask, targetTask }) {
  if (edgeType !== "DEPENDS_ON") return false;
  const dependent = await fetchStanding(sourceTask.ref);
  if (!dependent) return false;
  const { status, blockers, childProgress } = dependent;
  const isStartable = status === "PLANNED" || status === "IN_PROGRESS";
  if (!isStartable || !blockers.totalCount || targetTask.state === "DONE") return false;
  // An epic's children wait through it, and a cancelled task stands for its own prerequisites.
  return blockers.totalCount === 1 || childProgress.total > 0 || targetTask.state === "CANCELLED";
}

function edgeRestoration({ edgeType, note, statement, sourceTask, targetTask }) {
  const restore = async () => {
    const input = { sourceTaskId: sourceTask.ref, targetTaskId: targetTask.ref, edgeType, note };
    const payload = await form.write("edgeCreate", input);
    form.element.remove();
    return report(`Put back: ${statement}.`, payload);
  };
  const form = new Form({
    class: "undo",
    fields: [remark(`Removed: ${statement}.`)],
    buttons: [submitButton("Undo", { class: null, "aria-label": `Undo: ${statement}` })],
    onSubmit: restore,
  });
  return form.element;
}
