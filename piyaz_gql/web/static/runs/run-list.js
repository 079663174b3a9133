// @ts-check
// A list of runs that keeps itself current: a task's, or the project's.

import { arrange, byId } from "../dom.js";
import { Drafts } from "../forms/drafts.js";
import { PagedList } from "../paged-list.js";
import { fetchProjectRuns, fetchRun, fetchTaskRuns } from "./queries.js";
import { RunRow } from "./run-row.js";
import { keepCurrent } from "./watch.js";

class RunList {
  #pages;
  #none;
  #rows = new Drafts();
  #shown = [];
  #question;
  #options;

  /** The element `id` holds a `.none` to show in place of an empty list. */
  constructor(id, fetchPage) {
    this.#pages = new PagedList(byId(id), fetchPage);
    this.#none = byId(id).querySelector(".none");
    keepCurrent(byId(id), () => this.#question && this.show(this.#question, this.#options));
  }

  async show(question, options) {
    if (question.id !== this.#question?.id) this.#arrange([]);
    [this.#question, this.#options] = [question, options];
    const page = await this.#pages.load(Symbol("always fetched"), question);
    if (!page) return;
    const listed = page.filter(({ outcome }) => !(options.onlyEnded && outcome === "RUNNING"));
    // A run that ends, or is pushed off the page, stays while it is being read.
    const left = this.#shown.filter(
      (row) => row.isInUse && !listed.some(({ id }) => id === row.run.id),
    );
    const current = await Promise.all(left.map((row) => fetchRun(row.run.id)));
    if (question !== this.#question) return;
    const runs = [...listed, ...current.filter(Boolean)].sort(
      (one, other) => Date.parse(other.startedAt) - Date.parse(one.startedAt),
    );
    const byKey = new Map(runs.map((run) => [`${run.id} ${options.mayWrite}`, run]));
    const rows = this.#rows.take([...byKey.keys()], (key) => new RunRow(byKey.get(key), options));
    const logs = rows.map((row, place) => row.show(runs[place]));
    this.#arrange(rows);
    this.#none.hidden = rows.length > 0;
    await Promise.all(logs);
  }

  #arrange(rows) {
    this.#shown = rows;
    arrange(
      this.#pages.list,
      rows.map((row) => row.element),
    );
  }
}

/** The panel's tab. */
export class TaskRuns {
  #list = new RunList("runs", fetchTaskRuns);

  show({ task, session: { mayWrite } }) {
    return this.#list.show({ id: task.ref }, { mayWrite });
  }
}

/** The tab beside the graph. */
export class Agents {
  #running = new RunList("running", fetchProjectRuns);
  #ended = new RunList("ended", fetchProjectRuns);

  show({ board: { id }, session: { mayWrite } }) {
    const options = { mayWrite, namesTask: true };
    return Promise.all([
      this.#running.show({ id, isRunning: true }, options),
      this.#ended.show({ id }, { ...options, onlyEnded: true }),
    ]);
  }
}
