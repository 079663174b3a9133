// "Needs you": the tasks that wait for a person, each with the way to move it on.

import { fetchAttention } from "../data/queries.js";
import { arrange, byId, element, fill } from "../dom.js";
import { AnswerForm } from "../forms/answer.js";
import { Drafts } from "../forms/drafts.js";
import { AcknowledgeForm, RetryForm } from "../forms/retry.js";
import { renderMarkdown } from "../markdown.js";
import { PagedList } from "../paged-list.js";
import { refLinks, remark, taskLink } from "../parts.js";
import { linkTo } from "../place.js";
import { relativeTime, remarks } from "../words.js";

const REASONS = {
  QUESTION: { name: "Question", Form: AnswerForm, details: question },
  REVIEW: { name: "Review", opens: { depth: "REVIEW" }, details: review },
  OUT_OF_ATTEMPTS: { name: "Out of attempts", Form: RetryForm, details: lastNote },
  LEASE_EXPIRED: { name: "Lease ran out", Form: RetryForm, details: lastNote },
  UNCLAIMED: { name: "No worker will take it", Form: RetryForm, details: lastNote },
  STALE: { name: "Stale", Form: AcknowledgeForm, details: () => [] },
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
    const { Form } = REASONS[reason];
    this.project = board.id;
    this.#form = mayWrite && Form ? new Form(task.ref) : null;
    this.element = element("li", {}, this.#about, this.#gone, this.#form?.element);
  }

  get isDirty() {
    return this.#form?.isDirty;
  }

  show({ reason, since, task }, board, chosen) {
    const { name, opens, details } = REASONS[reason];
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
      details(task),
    );
    this.#gone.hidden = true;
    this.#form?.show?.(task, board);
  }

  showGone() {
    this.#gone.hidden = false;
  }
}

function question({ title, description, holdsUp }) {
  const waiting = holdsUp.nodes.map((edge) => edge.sourceTask);
  return [
    description && description !== title && excerpt(description),
    waiting.length && remark("Holds up ", refLinks(waiting, holdsUp.totalCount)),
  ];
}

function review({ ref }) {
  return element(
    "a",
    { href: linkTo({ task: ref, depth: "REVIEW" }), class: "button" },
    "Open the review",
  );
}

function lastNote({ pastAttempts }) {
  const note = pastAttempts.findLast((attempt) => attempt.note)?.note;
  return note && excerpt(note);
}

function excerpt(text) {
  return element("div", { class: "document excerpt" }, renderMarkdown(text));
}
