// @ts-check
// One run: how it went, its log, and the box to tell a running agent something.

import { element, fill } from "../dom.js";
import { TellForm } from "../forms/tell.js";
import { remark, taskLink } from "../parts.js";
import { relativeTime } from "../words.js";
import { Log } from "./log.js";
import { changesOf, costOf, KINDS, lengthOf, outcomeOf, tokensOf } from "./words.js";

export class RunRow {
  element;
  run;
  #about = element("div");
  #log;
  #tell;
  #namesTask;

  /** A log can hold secrets, so only a token that may write gets one. */
  constructor(run, { mayWrite, namesTask = false }) {
    this.#namesTask = namesTask;
    this.#log = mayWrite ? new Log() : null;
    const listens = mayWrite && run.kind === "IMPLEMENT" && run.outcome === "RUNNING" && run.task;
    this.#tell = listens ? new TellForm(run.task.ref) : null;
    const parts = [this.#about, this.#log?.element, this.#tell?.element];
    this.element = element("li", { class: "run" }, parts);
  }

  get isDirty() {
    return Boolean(this.#tell?.isDirty);
  }

  /** Whether the reader would lose something if it left its list. */
  get isInUse() {
    return this.isDirty || Boolean(this.#log?.element.open);
  }

  show(run) {
    this.run = run;
    const { kind, outcome, task, activity, reason } = run;
    const isRunning = outcome === "RUNNING";
    fill(
      this.#about,
      element(
        "p",
        { class: `reason ${outcome}` },
        element("strong", {}, `${KINDS[kind]} ${outcomeOf(run)}`),
        ` · ${isRunning ? lengthOf(run) : relativeTime(run.endedAt ?? run.startedAt)}`,
      ),
      this.#namesTask && subjectOf(run),
      isRunning && activity && element("p", { class: "activity" }, activity),
      reason && element("p", { class: "why" }, reason),
      remark(factsOf(run).filter(Boolean).join(" · ")),
      run.areTextsDropped && remark("Only a task's last five runs keep their logs and diffs."),
    );
    if (this.#tell) this.#tell.element.hidden = !(isRunning && task) && !this.isDirty;
    return this.#log?.show(run);
  }
}

function subjectOf({ task, outcome, kind }) {
  if (task) return taskLink(task, null, { panel: "runs" });
  return (
    kind === "CHECK" && remark(outcome === "RUNNING" ? "Checking the target" : "On the target")
  );
}

function factsOf(run) {
  const { kind, outcome, worker, profile, model, usage } = run;
  const ofAnAgent =
    kind === "CHECK" ? [] : [worker, profile, model, costOf(usage), tokensOf(usage)];
  return [...ofAnAgent, outcome !== "RUNNING" && `took ${lengthOf(run)}`, changesOf(run)];
}
