// The search box and the filters, as one TaskFilter.

import { byId, element } from "../dom.js";
import { afterPause } from "../live.js";
import { currentPlace, go } from "../place.js";
import { STATES } from "../words.js";

const TYPING = "textarea, select, input:not([type=checkbox], [type=radio])";

export class Search {
  #inputs = ["search", "filter-state", "filter-worker", "filter-assignee"].map(byId);
  #project;
  #isEnterPending = false;

  constructor() {
    const [text, state] = this.#inputs;
    const showMatches = () => go({ view: "tasks" });
    state.append(
      ...Object.entries(STATES).map(([value, { name }]) => element("option", { value }, name)),
    );
    const afterTyping = afterPause(() => currentPlace().view === "tasks" && showMatches());
    for (const input of this.#inputs) {
      input.addEventListener("input", () => {
        this.#isEnterPending = false;
        if (currentPlace().view === "tasks") afterTyping();
        else showMatches();
      });
    }
    text.addEventListener("keydown", ({ key, isComposing }) => {
      if (key !== "Enter" || isComposing || !text.value.trim()) return;
      this.#isEnterPending = true;
      showMatches();
    });
    addEventListener("keydown", (event) => {
      if (event.key !== "/" || event.target.matches(TYPING)) return;
      event.preventDefault();
      text.focus();
      text.select();
    });
  }

  /** Null when nothing is asked for. Another project starts with empty boxes. */
  filterFor(project) {
    if (this.#project && project !== this.#project)
      for (const input of this.#inputs) input.value = "";
    this.#project = project;
    const values = this.#inputs.map((input) => input.value.trim() || undefined);
    const [text, state, worker, assignee] = values;
    return values.some(Boolean)
      ? { text, prefixes: true, state: state && [state], worker, assignee }
      : null;
  }

  /** Whether Enter has asked for the first match since the last call. */
  takeEnter() {
    const wasPending = this.#isEnterPending;
    this.#isEnterPending = false;
    return wasPending;
  }
}
