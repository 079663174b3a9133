// @ts-check
// How runs and their costs are put to the reader.

import { counted, number } from "../words.js";

export const KINDS = { IMPLEMENT: "Agent", REVIEW: "Reviewer", CHECK: "Check" };

const OUTCOMES = {
  RUNNING: "is running",
  SUCCEEDED: "finished",
  FAILED: "failed",
  TIMED_OUT: "timed out",
  LIMITED: "hit a limit",
  INTERRUPTED: "was interrupted",
};
const DOLLARS = new Intl.NumberFormat("en", { style: "currency", currency: "USD" });
const COMPACT = new Intl.NumberFormat("en", { notation: "compact" });

export function outcomeOf({ kind, outcome, flaky }) {
  if (kind !== "CHECK" || outcome !== "SUCCEEDED") return OUTCOMES[outcome];
  return flaky ? "passed only when repeated: it is flaky" : "passed";
}

/** A cost that is not known is never shown as 0. */
export function costOf({ costUsd, isComplete }) {
  if (costUsd === null) return "cost unknown";
  const amount = costUsd > 0 && costUsd < 0.005 ? "$0.01" : DOLLARS.format(costUsd);
  return isComplete ? amount : `at least ${amount}`;
}

export function tokensOf({ inputTokens, outputTokens }) {
  const tokens = inputTokens + outputTokens;
  return tokens > 0 && `${COMPACT.format(tokens)} tokens`;
}

export function lengthOf({ startedAt, endedAt }) {
  const end = endedAt ? Date.parse(endedAt) : Date.now();
  const seconds = Math.max(0, Math.round((end - Date.parse(startedAt)) / 1000));
  return seconds < 120 ? `${seconds} s` : `${number(Math.round(seconds / 60))} min`;
}

export function changesOf({ filesChanged, linesAdded, linesRemoved }) {
  return (
    filesChanged > 0 &&
    `${counted(filesChanged, "file")}, +${number(linesAdded)} −${number(linesRemoved)}`
  );
}
