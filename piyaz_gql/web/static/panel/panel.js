// The panel on the right: the chosen task, a new task or project, or the project's rules.

import { taskKeyOf } from "../data/snapshot.js";
import { arrange, byId, element, fill } from "../dom.js";
import { Drafts } from "../forms/drafts.js";
import { TaskEditor } from "../forms/edit-task.js";
import { NewProject } from "../forms/new-project.js";
import { NewTask } from "../forms/new-task.js";
import { aimTabs, refLink, remark, showTab, stateSign, waitsFor } from "../parts.js";
import { go, linkFromHere, linkTo } from "../place.js";
import { TaskRuns } from "../runs/run-list.js";
import { STATES, number, remarks } from "../words.js";
import { Briefing } from "./briefing.js";
import { Edges } from "./edges.js";
import { Rules } from "./rules.js";
import { Work } from "./work.js";

/** A tab that is one form. `keyOf(snapshot)` says whose it is, and `create(snapshot)` makes it. */
class FormTab {
  form;
  #drafts = new Drafts();

  constructor(id, keyOf, create) {
    this.show = (snapshot) => {
      this.form = this.#drafts.one(keyOf(snapshot), () => create(snapshot));
      this.form.show?.(snapshot.task);
      arrange(byId(id), [this.form.element]);
    };
  }
}

// Each has a pane of the same id. One with a `title` is the project's, and the rest are a task's.
const TABS = {
  briefing: { pane: new Briefing() },
  work: { pane: new Work() },
  runs: { pane: new TaskRuns() },
  edges: { pane: new Edges() },
  edit: {
    writes: true,
    pane: new FormTab(
      "edit",
      ({ task }) => task.ref,
      ({ task }) => new TaskEditor(task),
    ),
  },
  new: {
    title: () => "New task",
    writes: true,
    pane: new FormTab(
      "new",
      ({ board }) => board.id,
      ({ board }) => new NewTask(board.identifier),
    ),
  },
  "new-project": {
    title: () => "New project",
    writes: true,
    pane: new FormTab(
      "new-project",
      () => "",
      () => new NewProject(),
    ),
  },
  rules: { title: ({ identifier }) => `Rules of ${identifier}`, pane: new Rules() },
};

export class Panel {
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
    TABS.briefing.pane.expect(place, taskKey === taskKeyOf(place));
    aimTabs(byId("task-tabs"), "panel");
    byId("on-graph").href = linkFromHere({ view: "graph" });
    byId("panel").ariaBusy = Boolean(subject && place.task) && taskKey !== taskKeyOf(place);
    for (const part of byId("panel").querySelectorAll(".writes")) part.inert = asked !== place.task;
  }

  async show(snapshot, place) {
    const { task, board, session, taskKey } = snapshot;
    const before = this.#shown;
    const wasDeletedUnderADraft =
      !task && place.task === before.asked && before.tab === "edit" && TABS.edit.pane.form.isDirty;
    if (wasDeletedUnderADraft) return;
    const tab = tabFor(place.panel, task, session.mayWrite);
    const subject = task?.ref ?? tab;
    this.#shown = { subject, tab, taskKey, asked: place.task, project: board.identifier };
    this.expect(place);

    byId("panel").hidden = !subject;
    byId("panel").dataset.tab = tab;
    for (const id of ["task-tabs", "task-remarks", "on-graph"]) byId(id).hidden = !task;
    byId("edit-link").hidden = byId("new-link").hidden = !session.mayWrite;
    for (const panel of ["new", "rules"])
      byId(`${panel}-link`).href = linkTo({ project: board.identifier, panel });
    showTab(byId("task-tabs"), tab);
    for (const name of Object.keys(TABS)) byId(name).hidden = name !== tab;
    if (task) showHeading(task);
    else fill(byId("panel-name"), TABS[tab]?.title(board));
    if (before.project && subject !== before.subject) this.#moveFocus(subject, before);
    await TABS[tab]?.pane.show(snapshot, place);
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
  const { title, writes } = TABS[wanted];
  const fits = (mayWrite || !writes) && Boolean(task) === !title;
  if (fits) return wanted;
  return task ? "briefing" : null;
}

function showHeading(task) {
  const { ref, title, state, parent, upstream, downstream, edges } = task;
  const reach = `${number(upstream.totalCount)} upstream · ${number(downstream.totalCount)} downstream`;
  fill(byId("panel-name"), stateSign(state), `${ref} · ${STATES[state].name}`);
  fill(
    byId("task-remarks"),
    element("p", { id: "task-title", class: "title" }, title),
    remark(reach, parent && [" · in ", refLink(parent)]),
    waitsFor(task),
    remarks(task).map((line) => remark(line)),
  );
  byId("work-link").textContent = state === "IN_REVIEW" ? "Review" : "Work";
  byId("work-link").hidden = byId("runs-link").hidden = task.kind === "QUESTION";
  byId("edge-count").textContent = number(edges.totalCount);
}
