// The search box and the filters, as one TaskFilter. The address holds them too.

import { byId, element } from "../dom.js";
import { afterPause } from "../live.js";
import { SEARCH_PARTS, amendPlace, currentPlace, go } from "../place.js";
import { asked } from "../signals.js";
import { STATES } from "../words.js";

const TYPING = "textarea, select, input:not([type=checkbox], [type=radio])";

export class Search {
  #inputs = ["search", "filter-state", "filter-worker", "filter-assignee"].map(byId);
  #inAddress = {};
  #wantedMatch;

  constructor() {
    const [text, state] = this.#inputs;
    const showMatches = () => {
      this.#putInAddress();
      go({ view: "tasks" });
    };
    state.append(
      ...Object.entries(STATES).map(([value, { name }]) => element("option", { value }, name)),
    );
    const afterTyping = afterPause(() => {
      this.#putInAddress();
      asked.send();
    });
    for (const input of this.#inputs) {
      input.addEventListener("input", () => {
        this.#wantedMatch = null;
        if (currentPlace().view === "tasks") afterTyping();
        else showMatches();
      });
    }
    text.addEventListener("keydown", ({ key, isComposing }) => {
      if (key !== "Enter" || isComposing || !text.value.trim()) return;
      this.#wantedMatch = "first";
      showMatches();
    });
    // In a narrow window the graph replaces the matches, so it opens on one of them.
    byId("graph-tab").addEventListener("click", () => {
      if (text.value.trim()) this.#wantedMatch = "last read";
    });
    addEventListener("keydown", (event) => {
      if (event.key !== "/" || event.target.matches(TYPING)) return;
      event.preventDefault();
      text.focus();
      text.select();
    });
  }

  /** The boxes follow an address that changed by a reload, a link or the back button. */
  expect(place) {
    SEARCH_PARTS.forEach((name, index) => {
      if (place[name] !== this.#inAddress[name]) this.#inputs[index].value = place[name];
    });
    this.#inAddress = place;
  }

  /** Null when nothing is asked for. */
  get filter() {
    const values = this.#inputs.map((input) => input.value.trim() || undefined);
    const [text, state, worker, assignee] = values;
    return values.some(Boolean)
      ? { text, prefixes: true, state: state && [state], worker, assignee }
      : null;
  }

  /** Which match the reader has asked to open since the last call, if any. */
  takeWantedMatch() {
    const wanted = this.#wantedMatch;
    this.#wantedMatch = null;
    return wanted;
  }

  #putInAddress() {
    const typed = SEARCH_PARTS.map((name, index) => [name, this.#inputs[index].value]);
    this.#inAddress = Object.fromEntries(typed);
    amendPlace(this.#inAddress);
  }
}
