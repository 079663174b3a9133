// @ts-check
// The form that creates a project.

import { goToProject } from "../place.js";
import { labelled, textArea, textInput } from "./controls.js";
import { Form, submitButton } from "./form.js";

export class NewProject {
  element;
  #inputs = {
    title: textInput({ required: "" }),
    identifier: textInput({ placeholder: "Such as SHOP. Made from the title if left out" }),
    description: textArea({ placeholder: "What is being built, and why" }),
  };

  constructor() {
    const { title, identifier, description } = this.#inputs;
    const create = async () => {
      const input = {
        title: title.value,
        identifier: identifier.value.trim() || undefined,
        description: description.value,
      };
      const { project } = await form.write("projectCreate", input);
      form.element.reset();
      goToProject(project.identifier);
      return [`Created ${project.identifier}.`];
    };
    const form = new Form({
      class: "task-form",
      "aria-label": "New project",
      fields: [
        labelled("Title", title),
        labelled("Identifier", identifier),
        labelled("Description", description),
      ],
      buttons: [submitButton("Create project")],
      onSubmit: create,
    });
    this.element = form.element;
  }

  get isDirty() {
    return Object.values(this.#inputs).some((input) => input.value);
  }
}
