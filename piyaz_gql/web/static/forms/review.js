// The form that approves work or sends it back. Its verdict is on the version that was opened.

import { fetchStanding } from "../data/queries.js";
import { element, fill } from "../dom.js";
import { button } from "../parts.js";
import { asked } from "../signals.js";
import { shortCommit } from "../words.js";
import { textArea } from "./controls.js";
import { Form, Refusal, report, submitButton } from "./form.js";

const ANYWAY = { name: "Approve anyway", input: { force: true } };
const OVERRULES = {
  STALE_CONTEXT: { ...ANYWAY, message: "Not approved: what this work builds on has changed." },
  TASK_NOT_READY: { ...ANYWAY, message: "Not approved: this work waits for an unfinished task." },
};

export class ReviewForm {
  element;
  #form;
  #opened;
  #latest;
  #changed = element("div", { class: "theirs", role: "status" });
  #note = textArea({
    "aria-label": "Review note",
    placeholder: "What must change, or a note with your approval",
  });
  #criteria = element("ul", { class: "rows" });
  #unmet = element(
    "details",
    {},
    element("summary", {}, "Mark criteria as not met"),
    this.#criteria,
  );

  constructor(ref) {
    this.#form = new Form({
      "aria-label": `Review of ${ref}`,
      fields: [this.#changed, this.#note, this.#unmet],
      buttons: [
        submitButton("Approve", { value: "APPROVE" }),
        submitButton("Send back", { value: "REQUEST_CHANGES", class: null }),
      ],
      onSubmit: (verdict) => this.#submit(ref, verdict),
    });
    this.element = this.#form.element;
  }

  get isDirty() {
    return Boolean(this.#note.value || this.#ticked.length);
  }

  show(task) {
    if (task.version < this.#latest?.version) return;
    this.#latest = task;
    if (task.status === "IN_REVIEW") this.#opened ??= task;
    const change = this.#opened && changeIn(task, this.#opened);
    const reopen = () => {
      this.#opened = null;
      this.#form.clearProblem();
      this.show(this.#latest);
      this.#note.focus();
    };
    fill(
      this.#changed,
      change && element("p", {}, change),
      change && task.status === "IN_REVIEW" && button("I have read the new version", reopen),
    );
    this.#showCriteria(task.acceptanceCriteria.filter(({ checked }) => checked));
  }

  #showCriteria(claimed) {
    const ticked = this.#ticked;
    const row = ({ id, text }) =>
      element(
        "li",
        {},
        element("label", {}, element("input", { type: "checkbox", value: id }), text),
      );
    this.#unmet.hidden = !claimed.length;
    fill(this.#criteria, claimed.map(row));
    for (const box of this.#criteria.querySelectorAll("input"))
      box.checked = ticked.includes(box.value);
  }

  get #ticked() {
    return [...this.#criteria.querySelectorAll(":checked")].map((box) => box.value);
  }

  /** Sending work back clears all of its ticks, so only the note can say which were wrong. */
  #unmetLines({ acceptanceCriteria }) {
    const marked = acceptanceCriteria.filter(({ id }) => this.#ticked.includes(id));
    return marked.map(({ id, text }) => `${id} is not met: ${text}`);
  }

  async #submit(ref, verdict) {
    const note = this.#note.value.trim() || null;
    const isApproval = verdict === "APPROVE";
    if (!verdict) throw new Refusal({ message: "Choose Approve or Send back." });
    if (!isApproval && !note) throw new Refusal({ message: "Say in the note what must change." });
    if (isApproval && this.#ticked.length)
      throw new Refusal({
        message: "A criterion is marked as not met. Untick it, or send the work back.",
      });
    const opened = this.#opened ?? this.#latest;
    // The server checks the version too, but not once the reader has overruled it on another count.
    if (!this.#form.isUnanswered) await refuseIfChanged(ref, opened);
    const input = {
      taskId: ref,
      verdict,
      note: isApproval ? note : [note, ...this.#unmetLines(opened)].join("\n"),
      uncheckCriteria: isApproval ? null : this.#ticked,
      expectedVersion: opened.version,
    };
    const payload = await this.#form.write("reviewSubmit", input, OVERRULES);
    this.element.reset();
    [this.#opened, this.#latest] = [null, payload.task];
    return report(isApproval ? `Approved ${ref}.` : `Sent ${ref} back.`, payload);
  }
}

async function refuseIfChanged(ref, opened) {
  const now = await fetchStanding(ref);
  const change = now ? changeIn(now, opened) : `${ref} has been deleted.`;
  if (!change) return;
  asked.send({ isOutdated: true });
  throw new Refusal({ message: `No verdict was given. ${change}` });
}

function changeIn({ ref, version, status, commit }, opened) {
  if (status !== "IN_REVIEW") return `${ref} is no longer in review.`;
  if (version === opened.version) return null;
  return commit && commit !== opened.commit
    ? `${ref} was handed in again since you opened it, as commit ${shortCommit(commit)}.`
    : `${ref} was changed or handed in again since you opened it.`;
}
