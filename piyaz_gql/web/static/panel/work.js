// @ts-check
// What was built for the chosen task. It is the only place for a verdict, so none is given unseen.

import { arrange, byId, element, fill } from "../dom.js";
import { Drafts } from "../forms/drafts.js";
import { RedoForm } from "../forms/redo.js";
import { ReviewForm } from "../forms/review.js";
import { renderMarkdown } from "../markdown.js";
import { refLink, remark } from "../parts.js";
import { Evidence } from "../runs/evidence.js";
import { changeList } from "../sidebar/events.js";
import { relativeTime, shortCommit } from "../words.js";

export class Work {
  #evidence = new Evidence();
  #reviews = new Drafts();
  #redos = new Drafts();
  #ref;

  show({ task, board, session: { mayWrite } }) {
    if (task.ref !== this.#ref) {
      byId("evidence").scrollTop = 0;
      arrange(byId("verdict"), []);
    }
    this.#ref = task.ref;
    fill(byId("account"), account(task, board));
    return this.#evidence.show({ task, mayWrite, onShown: () => this.#showForms(task, mayWrite) });
  }

  #showForms(task, mayWrite) {
    const { ref, status, kind } = task;
    // The review lasts while the task is away being reworked, and so knows what was first opened.
    const review = this.#reviews.one(ref, () => new ReviewForm(ref));
    review.show(task);
    const redo = this.#redos.one(ref, () => new RedoForm(ref, ["redo", "revert", "rebuild"]));
    const offered = [
      (status === "IN_REVIEW" || review.isDirty) && review.element,
      ((status === "DONE" && kind === "WORK") || redo.isDirty) && redo.element,
    ];
    arrange(byId("verdict"), mayWrite ? offered.filter(Boolean) : []);
  }
}

/** What speaks against the work comes first. */
function account(task, board) {
  const { acceptanceCriteria, executionRecord, decisions, stale, contextChanges } = task;
  const [met, unmet] = [true, false].map((isMet) =>
    acceptanceCriteria.filter(({ checked }) => checked === isMet),
  );
  const criterion = ({ text, unmetReason }) =>
    element("li", {}, text, unmetReason && remark(unmetReason));
  const decision = ({ id, text }) =>
    element("li", {}, element("span", { class: "ref" }, id), " ", text);
  const list = (rows) => rows.length > 0 && element("ul", {}, rows);
  const record = executionRecord
    ? element("div", { class: "document excerpt" }, renderMarkdown(executionRecord, board))
    : remark("Nothing is recorded.");
  return [
    whereabouts(task),
    part("Changed since work began", stale && changeList(contextChanges), "warning"),
    part("Criteria not met", list(unmet.map(criterion)), "warning"),
    part("Record", record),
    part("Criteria met", list(met.map(criterion))),
    part("Decisions", list(decisions.map(decision))),
  ];
}

function part(title, content, className = undefined) {
  return (
    content &&
    element("section", { class: className, "aria-label": title }, element("h3", {}, title), content)
  );
}

function whereabouts({ commit, branch, prUrl, landedAt, shippedAt, reverts }) {
  const link = { href: prUrl, target: "_blank", rel: "noopener noreferrer" };
  const facts = [
    commit && `Commit ${shortCommit(commit)}`,
    branch && `Branch ${branch}`,
    landedAt && `Landed ${relativeTime(landedAt)}`,
    shippedAt && `Shipped ${relativeTime(shippedAt)}`,
    prUrl && element("a", link, "Pull request"),
    reverts && element("span", {}, "Reverts ", refLink(reverts)),
  ];
  return remark(facts.filter(Boolean).flatMap((fact, place) => [place > 0 && " · ", fact]));
}
