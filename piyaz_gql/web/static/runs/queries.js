// @ts-check
// What the page asks of the API about runners and their runs.

import { query } from "../client.js";
import { MORE } from "../data/fragments.js";

const USAGE = "usage { inputTokens outputTokens costUsd isComplete }";
const RUN = `fragment Run on Run {
  id kind outcome worker profile model startedAt endedAt activity reason flaky commit
  filesChanged linesAdded linesRemoved logEnd areTextsDropped
  task { ref title state } ${USAGE}
}`;
const PAGE = `totalCount ${MORE} nodes { ...Run }`;

export async function fetchRunners(id) {
  const document = `query Runners($id: ID!) {
    project(id: $id) {
      runners { name state reason pausedUntil lastSeenAt }
      running: runs(first: 1, isRunning: true) { totalCount }
      runs(first: 1) { totalCount }
      ${USAGE}
    }
  }`;
  return (await query(document, { id })).project;
}

export async function fetchProjectRuns({ id, isRunning }, after) {
  const document = `query ProjectRuns($id: ID!, $isRunning: Boolean, $after: String) {
    project(id: $id) { runs(first: 30, after: $after, isRunning: $isRunning) { ${PAGE} } }
  } ${RUN}`;
  return (await query(document, { id, isRunning, after })).project?.runs;
}

export async function fetchTaskRuns({ id }, after) {
  const document = `query TaskRuns($id: ID!, $after: String) {
    task(id: $id) { runs(first: 30, after: $after) { ${PAGE} } }
  } ${RUN}`;
  return (await query(document, { id, after })).task?.runs;
}

export async function fetchRun(id) {
  return (await query(`query OneRun($id: ID!) { run(id: $id) { ...Run } } ${RUN}`, { id })).run;
}

export async function fetchRunSummary(id) {
  const document = `query RunSummary($id: ID!) {
    task(id: $id) {
      runSummary { lastChange { ...Run } lastCheck { ...Run } lastReview { ...Run } failedReviews }
      ${USAGE}
    }
  } ${RUN}`;
  return (await query(document, { id })).task;
}

export async function fetchLog(id, after) {
  const document =
    "query Log($id: ID!, $after: Float) { run(id: $id) { logEnd log(after: $after) } }";
  return (await query(document, { id, after })).run;
}

export async function fetchDiff(id) {
  const document = `query Diff($id: ID!) {
    run(id: $id) { diff isDiffCut changes { path added removed } }
  }`;
  return (await query(document, { id })).run;
}
