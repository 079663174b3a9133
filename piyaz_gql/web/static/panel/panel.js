// The panel on the right: the chosen task, a new task, or the project's rules.

import { taskKeyOf } from "../data/snapshot.js";
import { arrange, byId, fill } from "../dom.js";
import { AnswerForm } from "../forms/answer.js";
import { Drafts } from "../forms/drafts.js";
import { TaskEditor } from "../forms/edit-task.js";
import { NewTask } from "../forms/new-task.js";
import { ReviewForm } from "../forms/review.js";
import { refLink, remark, showTab, stateSign } from "../parts.js";
import { go, linkTo } from "../place.js";
import { STATES, number, remarks } from "../words.js";
import { Briefing } from "./briefing.js";
import { Edges } from "./edges.js";
import { Rules } from "./rules.js";

const TASK_TABS = ["briefing", "edges", "edit"];
const VERDICT_FORMS = { IN_REVIEW: ReviewForm, WAITING: AnswerForm };

export class Panel {
  #briefing = new Briefing();
  #edges = new Edges();
  #rules = new Rules();
  #drafts = { edit: new Drafts(), verdict: new Drafts(), new: new Drafts() };
  #shown = {};
  #openedFrom;

  constructor() {
    byId("close").addEventListener("click", () => this.#close());
    addEventListener("keydown", ({ key, target }) => {
      const isTyping =
        target.matches("textarea, input:not([type=checkbox], [type=radio])") && target.value;
      if (key === "Escape" && this.#shown.subject && !isTyping) this.#close();
    });
  }

  /** Until the place has loaded, what is shown belongs to the last one, so it cannot be used. */
  expect(place) {
    const { subject, taskKey, asked } = this.#shown;
    this.#briefing.expect(place, taskKey === taskKeyOf(place));
    byId("panel").ariaBusy = Boolean(subject && place.task) && taskKey !== taskKeyOf(place);
    for (const part of byId("panel").querySelectorAll(".writes")) part.inert = asked !== place.task;
  }

  async show(snapshot, place) {
    const { task, board, session, taskKey } = snapshot;
    const wasDeletedUnderADraft =
      !task && place.task === this.#shown.asked && this.#shown.editor?.isDirty;
    if (wasDeletedUnderADraft) return;
    const tab = tabFor(place.panel, task, session.mayWrite);
    const subject = task?.ref ?? tab;
    const before = this.#shown;
    this.#shown = { subject, tab, taskKey, asked: place.task, project: board.identifier };
    this.expect(place);

    byId("panel").hidden = !subject;
    byId("task-tabs").hidden = byId("task-remarks").hidden = !task;
    byId("edit-link").hidden = byId("new-link").hidden = !session.mayWrite;
    for (const panel of ["new", "rules"])
      byId(`${panel}-link`).href = linkTo({ project: board.identifier, panel });
    byId("new").hidden = tab !== "new";
    byId("rules").hidden = tab !== "rules";
    showTab(byId("task-tabs"), tab);
    if (task) showHeading(task);
    else fill(byId("panel-name"), tab === "new" ? "New task" : `Rules of ${board.identifier}`);
    if (before.project && subject !== before.subject) this.#moveFocus(subject, before);
    await this.#showTab(tab, snapshot, place);
  }

  #showTab(tab, snapshot, place) {
    const { task, board, session } = snapshot;
    if (tab === "briefing") {
      this.#showVerdictForm(session.mayWrite && task);
      this.#briefing.show(task, place);
    } else if (tab === "edit") {
      const editor = (this.#shown.editor = this.#drafts.edit.one(
        task.ref,
        () => new TaskEditor(task),
      ));
      editor.show(task);
      arrange(byId("edit"), [editor.element]);
    } else if (tab === "new") {
      arrange(byId("new"), [
        this.#drafts.new.one(board.id, () => new NewTask(board.identifier)).element,
      ]);
    } else if (tab === "edges") return this.#edges.show(snapshot);
    else if (tab === "rules") return this.#rules.show(snapshot);
  }

  /** A review or an answer. One that has been begun stays, even if the task has moved on. */
  #showVerdictForm(task) {
    const Form = VERDICT_FORMS[task.state];
    const keys = Form ? [`${task.ref} ${task.state}`] : [];
    const forms = this.#drafts.verdict.take(keys, () => new Form(task.ref));
    const begun = this.#drafts.verdict.besides(keys).filter(({ ref }) => ref === task.ref);
    for (const form of forms) form.show?.(task);
    arrange(
      byId("verdict"),
      [...forms, ...begun].map((form) => form.element),
    );
  }

  /** The keyboard goes into a panel that opens, and back to what would open it again. */
  #moveFocus(subject, before) {
    const isElsewhere = !document.activeElement.matches("body, #panel, #panel *");
    if (isElsewhere) this.#openedFrom = document.activeElement.closest("#lists .scroller");
    if (subject) return byId("panel").focus();
    if (isElsewhere) return;
    const openers = [
      ...byId("lists").querySelectorAll(".task[aria-current]"),
      byId(`${before.tab}-link`),
      this.#openedFrom, // the task has left that list, as it does after a review
      byId("graph"),
      byId("search"),
    ];
    openers.find((opener) => opener?.checkVisibility())?.focus();
  }

  #close() {
    go({ project: this.#shown.project });
  }
}

function tabFor(wanted, task, mayWrite) {
  const isAllowed = mayWrite || !["edit", "new"].includes(wanted);
  if (task) return isAllowed && TASK_TABS.includes(wanted) ? wanted : "briefing";
  return isAllowed && !TASK_TABS.includes(wanted) ? wanted : null;
}

function showHeading(task) {
  const { ref, state, parent, upstream, downstream, edges } = task;
  const reach = `${number(upstream.totalCount)} upstream · ${number(downstream.totalCount)} downstream`;
  fill(byId("panel-name"), stateSign(state), `${ref} · ${STATES[state].name}`);
  fill(
    byId("task-remarks"),
    remark(reach, parent && [" · in ", refLink(parent)]),
    remarks(task).map((line) => remark(line)),
  );
  byId("edge-count").textContent = number(edges.totalCount);
}
