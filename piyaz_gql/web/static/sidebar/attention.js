// "Needs you": the tasks that wait for a person, each with the way to move it on.

import { fetchAttention } from "../data/queries.js";
import { arrange, byId, element, fill } from "../dom.js";
import { AnswerForm } from "../forms/answer.js";
import { Drafts } from "../forms/drafts.js";
import { RedoForm } from "../forms/redo.js";
import { AcknowledgeForm, RetryForm } from "../forms/retry.js";
import { StatusForm } from "../forms/settle.js";
import { renderMarkdown } from "../markdown.js";
import { PagedList } from "../paged-list.js";
import { refLinks, remark, reviewLink, taskLink } from "../parts.js";
import { relativeTime, remarks, sentenceCase } from "../words.js";
import { changeList } from "./events.js";

const retry = (ref) => new RetryForm(ref);
const redoOrKeep = (ref) => new RedoForm(ref, ["redo", "acknowledge"]);
const planOrCancel = (plan, cancel) => (ref) =>
  new StatusForm(ref, { PLANNED: plan, CANCELLED: cancel });

// An entry quotes its own note, or else its `text`. `form(ref)` makes what settles it.
const REASONS = {
  QUESTION: { text: description, details: heldUp, form: (ref) => new AnswerForm(ref) },
  REVIEW: { opens: { panel: "work" }, details: (task) => [changes(task), reviewLink(task)] },
  OUT_OF_ATTEMPTS: { text: lastNote, form: retry },
  LEASE_EXPIRED: { name: "Lease ran out", text: lastNote, form: retry },
  UNCLAIMED: {
    name: "In progress, with no worker",
    text: lastNote,
    form: (ref) => new RetryForm(ref, "Release to agents"),
  },
  STALE: { details: changes, form: (ref) => new AcknowledgeForm(ref) },
  QUESTION_CANCELLED: {
    name: "Its question was cancelled",
    form: planOrCancel("Go ahead anyway", "Cancel it too"),
  },
  SUGGESTED: { text: description, form: planOrCancel("Accept", "Drop") },
  OUTDATED: { opens: { panel: "work" }, details: changes, form: redoOrKeep },
  BUILT_ON_REVERTED: {
    name: "Built on work that was reverted",
    opens: { panel: "work" },
    form: redoOrKeep,
  },
};

export class Attention {
  #pages = new PagedList(byId("needs"), fetchAttention);
  #drafts = new Drafts();

  async show({ board, session, task: chosen }) {
    const entries = await this.#pages.load(board, { id: board.id });
    if (!entries) return;
    const byKey = new Map(
      entries.map((entry) => [`${entry.task.ref} ${entry.reason} ${session.mayWrite}`, entry]),
    );
    const keys = [...byKey.keys()];
    const rows = this.#drafts.take(keys, (key) => new Row(byKey.get(key), board, session.mayWrite));
    rows.forEach((row, place) => row.show(entries[place], board, chosen?.ref));
    const left = this.#drafts.besides(keys).filter((row) => row.project === board.id);
    for (const row of left) row.showGone();
    arrange(
      this.#pages.list,
      [...left, ...rows].map((row) => row.element),
    );
    byId("all-clear").hidden = entries.length > 0;
  }
}

class Row {
  element;
  project;
  #about = element("div");
  #gone = remark("This has left the list. What you typed is kept until you clear it.");
  #form;

  constructor({ reason, task }, board, mayWrite) {
    this.project = board.id;
    this.#form = mayWrite ? REASONS[reason].form?.(task.ref) : null;
    this.element = element("li", {}, this.#about, this.#gone, this.#form?.element);
  }

  get isDirty() {
    return this.#form?.isDirty;
  }

  show({ reason, since, note, task }, board, chosen) {
    const { name = sentenceCase(reason), opens, text, details } = REASONS[reason];
    const quoted = note ?? text?.(task);
    fill(
      this.#about,
      element(
        "p",
        { class: `reason ${reason}` },
        element("strong", {}, name),
        " · ",
        relativeTime(since),
      ),
      taskLink(task, chosen, opens),
      remarks(task).map((line) => remark(line)),
      quoted && element("div", { class: "document excerpt" }, renderMarkdown(quoted, board)),
      details?.(task),
    );
    this.#gone.hidden = true;
    this.#form?.show?.(task, board);
  }

  showGone() {
    this.#gone.hidden = false;
  }
}

function description(task) {
  return task.description !== task.title && task.description;
}

function lastNote({ pastAttempts }) {
  return pastAttempts.findLast((attempt) => attempt.note)?.note;
}

function heldUp({ holdsUp }) {
  const waiting = holdsUp.nodes.map((edge) => edge.sourceTask);
  return waiting.length && remark("Holds up ", refLinks(waiting, holdsUp.totalCount));
}

function changes({ stale, contextChanges }) {
  return stale && changeList(contextChanges);
}
