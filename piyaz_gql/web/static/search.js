// Finds tasks of the open project, and lists them in place of the other lists.

import { byId } from "./dom.js";
import { showTasks } from "./lists.js";
import { go } from "./place.js";
import { searchTasks } from "./queries.js";

const TYPING_PAUSE_MS = 200;

export class Search {
  #input = byId("search");
  #project;
  #chosen;
  #onError;

  constructor(onError) {
    this.#onError = onError;
    let timer;
    this.#input.addEventListener("input", () => {
      clearTimeout(timer);
      timer = setTimeout(() => this.#find(), TYPING_PAUSE_MS);
    });
    this.#input.addEventListener("keydown", async ({ key, isComposing }) => {
      const first = key === "Enter" && !isComposing && (await this.#find())?.nodes[0];
      if (first) go({ task: first.ref });
    });
    addEventListener("keydown", (event) => {
      if (event.key !== "/" || event.target.matches("input:not([type=checkbox], [type=radio])"))
        return;
      event.preventDefault();
      this.#input.focus();
      this.#input.select();
    });
  }

  update(project, chosen) {
    if (project !== this.#project) this.#input.value = "";
    [this.#project, this.#chosen] = [project, chosen];
    this.#find();
  }

  async #find() {
    const text = this.#input.value.trim();
    const found = text && (await searchTasks(this.#project, text).catch(this.#onError));
    if (text !== this.#input.value.trim()) return null;
    byId("found").hidden = !found;
    byId("board").hidden = Boolean(found);
    if (!found) return null;
    showTasks("found", found, this.#chosen);
    return found;
  }
}
