// A form that writes: one write at a time, safe to send again, and its refusals in plain sight.

import { ApiError, query } from "../client.js";
import { element, fill } from "../dom.js";
import { button } from "../parts.js";
import { refusedRing, wrote } from "../signals.js";
import { forPeople, listed } from "../words.js";
import { MUTATIONS } from "./mutations.js";

// The refusals that a person may overrule in any form, and the input that does it.
const OVERRULES = {
  TASK_CLAIMED: {
    message: "A worker holds this task.",
    name: "End its claim and go on",
    input: { overrideClaim: true },
  },
};

/** A write that was turned down. With `goOn`, a button of that `name` sends it again. */
export class Refusal extends Error {
  constructor({ message, code = undefined, goOn = undefined }) {
    super(message);
    this.code = code;
    this.goOn = goOn;
  }
}

export const submitButton = (name, attributes) =>
  element("button", { class: "primary", ...attributes }, name);

export class Form {
  element;
  #fields;
  #problem = element("div", { class: "problem", role: "alert" });
  #onSubmit;
  #agreed = []; // each `goOn` that was pressed since the form's own button
  #unanswered = {};

  /** `onSubmit(choice)` gets the pressed button's value, calls `write`, and returns what to say. */
  constructor({ fields = [], buttons, onSubmit, ...attributes }) {
    this.#onSubmit = onSubmit;
    this.#fields = element(
      "fieldset",
      {},
      fields,
      element(
        "div",
        { class: "ending" },
        this.#problem,
        element("div", { class: "buttons" }, buttons),
      ),
    );
    const submit = (event) => {
      event.preventDefault();
      this.#submit(event.submitter?.value);
    };
    // By the second click, another button may have moved under the pointer.
    const click = (event) =>
      event.detail > 1 && event.target.type === "submit" && event.preventDefault();
    const keydown = ({ key, ctrlKey, metaKey }) =>
      key === "Enter" && (ctrlKey || metaKey) && this.element.requestSubmit();
    this.element = element("form", { ...attributes, submit, click, keydown }, this.#fields);
  }

  /** Stops the write until the reader has read this very `message` and pressed `name`. */
  confirm(message, name) {
    if (!this.#agreed.some((agreed) => agreed.message === message))
      throw new Refusal({ message, goOn: { message, name } });
  }

  /** Returns the payload or throws. A request that got no answer keeps its key for the next try. */
  async write(mutation, given, overrules = {}) {
    const input = Object.assign({}, given, ...this.#agreed.map((agreed) => agreed.input));
    const request = JSON.stringify([mutation, input]);
    if (this.#unanswered.request !== request) this.#unanswered = { request, key: newKey() };
    const { [mutation]: payload } = await query(MUTATIONS[mutation], {
      input: { ...input, idempotencyKey: this.#unanswered.key },
    });
    this.#unanswered = {};
    const { userErrors } = payload;
    if (!userErrors.length) return payload;
    const cycle = userErrors.find((error) => error.cycle)?.cycle;
    if (cycle) refusedRing.send({ refs: cycle, isEdge: mutation === "edgeCreate" });
    const { code } = userErrors[0];
    const goOn = { ...OVERRULES, ...overrules }[code];
    const message = userErrors.map((error) => forPeople(error.message)).join("\n\n");
    throw new Refusal({ code, goOn, message: goOn?.message ?? message });
  }

  /** Whether the last write may have gone through unseen, so that it must be sent again as it was. */
  get isUnanswered() {
    return Boolean(this.#unanswered.key);
  }

  clearProblem() {
    fill(this.#problem);
  }

  async #submit(choice, agreed = []) {
    if (this.#fields.disabled) return;
    const focused = document.activeElement;
    this.#fields.disabled = true;
    this.#agreed = agreed;
    this.clearProblem();
    try {
      wrote.send(await this.#onSubmit(choice));
    } catch (error) {
      this.#explain(error, choice);
    } finally {
      this.#fields.disabled = false;
      if ([document.body, focused].includes(document.activeElement)) {
        const isUsable = focused.checkVisibility() && !focused.disabled;
        (isUsable ? focused : this.element.closest("[tabindex]"))?.focus({ preventScroll: true });
      }
    }
  }

  #explain(error, choice) {
    if (!(error instanceof Refusal || error instanceof ApiError)) throw error;
    const { message, code, goOn } = error;
    const mayRetry = error instanceof ApiError && (!code || code === "UNAVAILABLE");
    // The second click of a double click must not agree to what it could not have read.
    const agree = ({ detail }) => detail < 2 && this.#submit(choice, [...this.#agreed, goOn]);
    fill(
      this.#problem,
      mayRetry ? `${message} It is safe to try again.` : message,
      goOn && element("div", { class: "buttons" }, button(goOn.name, agree)),
    );
    this.#problem.scrollIntoView({ block: "nearest" });
  }
}

/** What to tell the reader after a write. */
export function report(done, { hints = [], nowReady = [] }) {
  const freed = nowReady.length && `Now ready: ${listed(nowReady.map(({ ref }) => ref))}.`;
  return [done, freed, ...hints.map(({ message }) => forPeople(message))].filter(Boolean);
}

/** `crypto.randomUUID` is missing on plain HTTP. */
function newKey() {
  return `page-${crypto.getRandomValues(new Uint32Array(4)).join("-")}`;
}
