// @ts-check
// What the runner stored about a task's work: its check, its reviewer's troubles, and its diff.

import { arrange, byId, element, fill } from "../dom.js";
import { remark } from "../parts.js";
import { counted, shortCommit } from "../words.js";
import { renderDiff } from "./diff.js";
import { fetchDiff, fetchRunSummary } from "./queries.js";
import { RunRow } from "./run-row.js";
import { keepCurrent } from "./watch.js";
import { changesOf } from "./words.js";

const warning = (text) => element("p", { class: "warning" }, text);

export class Evidence {
  #given;
  #latestLoad = 0;
  #check;
  #diffKey;

  constructor() {
    keepCurrent(byId("stored"), () => this.#given && this.show(this.#given));
  }

  /** `given.onShown` is called once the diff and the check of `given.task` are on screen. */
  async show(given) {
    const { task, mayWrite } = given;
    const thisLoad = ++this.#latestLoad;
    if (task.ref !== this.#given?.task.ref) byId("stored").hidden = true;
    this.#given = given;
    const { runSummary: summary } = (await fetchRunSummary(task.ref)) ?? {};
    const change = summary?.lastChange;
    const diffKey = change && [change.id, change.commit, changesOf(change)].join();
    const diff = change && diffKey !== this.#diffKey && (await fetchDiff(change.id));
    if (thisLoad !== this.#latestLoad || !summary) return;

    if (diff || !change) fill(byId("diff-files"), diff && renderDiff(diff));
    this.#diffKey = diffKey;
    fill(byId("diff-notes"), diffNotes(task, change));
    fill(byId("check-notes"), checkNotes(summary));
    byId("stored").hidden = false;
    given.onShown();
    await this.#showCheck(summary.lastCheck, mayWrite);
  }

  #showCheck(check, mayWrite) {
    if (check?.id !== this.#check?.run.id) this.#check = check && new RunRow(check, { mayWrite });
    arrange(byId("check-run"), check ? [this.#check.element] : []);
    return this.#check?.show(check);
  }
}

function checkNotes({ lastCheck, lastChange, lastReview, failedReviews }) {
  const isOlder = Date.parse(lastCheck?.startedAt) < Date.parse(lastChange?.startedAt);
  const why = lastReview?.reason ? `: ${lastReview.reason}` : ".";
  return [
    !lastCheck && remark("No check of this work is stored."),
    isOlder && warning("This check is of an earlier attempt."),
    failedReviews > 0 && warning(`The reviewer failed ${counted(failedReviews, "time")}${why}`),
  ];
}

function diffNotes({ status, commit }, change) {
  if (!change) return remark("No diff of this work is stored.");
  // Landing makes a commit of its own, so the two differ from then on.
  const isOfAnother = status === "IN_REVIEW" && change.commit !== commit;
  const named = (hash) => (hash ? `commit ${shortCommit(hash)}` : "no commit");
  return [
    isOfAnother &&
      warning(`This diff is of ${named(change.commit)}, but the review is of ${named(commit)}.`),
    remark(changesOf(change) || "No file changed."),
  ];
}
