// A form that writes: one write at a time, safe to send again, and its refusals in plain sight.

import { ApiError, query } from "../client.js";
import { element, fill } from "../dom.js";
import { button } from "../parts.js";
import { refusedRing, wrote } from "../signals.js";
import { listed } from "../words.js";

export const ADVICE = "hints { message } nowReady { ref }";

/** A write that the server, or the form itself, turned down. */
export class Refusal extends Error {
  constructor({ message, code }) {
    super(message);
    this.code = code;
  }
}

export const submitButton = (name, attributes) =>
  element("button", { class: "primary", ...attributes }, name);

export class Form {
  element;
  #fields;
  #problem = element("div", { class: "problem", role: "alert" });
  #onSubmit;
  #extra = {};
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

  /** Returns the payload or throws. A request that got no answer keeps its key for the next try. */
  async write(mutation, given, selection) {
    const input = { ...given, ...this.#extra };
    const request = JSON.stringify([mutation, input]);
    if (this.#unanswered.request !== request) this.#unanswered = { request, key: newKey() };
    const type = `${mutation[0].toUpperCase()}${mutation.slice(1)}Input`;
    const document = `mutation Write($input: ${type}!) {
      payload: ${mutation}(input: $input) { userErrors { code message cycle } ${selection} }
    }`;
    const { payload } = await query(document, {
      input: { ...input, idempotencyKey: this.#unanswered.key },
    });
    this.#unanswered = {};
    const { userErrors } = payload;
    if (!userErrors.length) return payload;
    const cycle = userErrors.find((error) => error.cycle)?.cycle;
    if (cycle) refusedRing.send({ refs: cycle, isEdge: mutation === "edgeCreate" });
    throw new Refusal({
      ...userErrors[0],
      message: userErrors.map(({ message }) => message).join("\n\n"),
    });
  }

  clearProblem() {
    fill(this.#problem);
  }

  async #submit(choice, extra = {}) {
    if (this.#fields.disabled) return;
    const focused = document.activeElement;
    this.#fields.disabled = true;
    this.#extra = extra;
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
    const override = () => this.#submit(choice, { overrideClaim: true });
    if (error.code === "TASK_CLAIMED")
      this.#problem.append(
        "A worker holds this task. ",
        button("End its claim and go on", override),
      );
    else if (error instanceof ApiError && !error.code)
      this.#problem.append(`${error.message} It is safe to try again.`);
    else this.#problem.append(error.message);
    this.#problem.scrollIntoView({ block: "nearest" });
  }
}

/** What to tell the reader after a write that selected `ADVICE`. */
export function report(done, { hints = [], nowReady = [] }) {
  const freed = nowReady.length && `Now ready: ${listed(nowReady.map(({ ref }) => ref))}.`;
  return [done, freed, ...hints.map(({ message }) => message)].filter(Boolean);
}

/** `crypto.randomUUID` is missing on plain HTTP. */
function newKey() {
  return `page-${crypto.getRandomValues(new Uint32Array(4)).join("-")}`;
}
