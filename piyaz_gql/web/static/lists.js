// The project's progress, the lists beside the graph, and the legend.

import { byId, element, fill } from "./dom.js";
import { addressOf } from "./place.js";
import {
  CLAIMED_SIGN,
  STALE_SIGN,
  STATES,
  counted,
  number,
  relativeTime,
  remarks,
} from "./words.js";

const PROGRESS_FIELDS = {
  DONE: "done",
  IN_REVIEW: "inReview",
  IN_PROGRESS: "inProgress",
  READY: "ready",
  BLOCKED: "blocked",
};

export function showBoard(board, chosen) {
  showProgress(board.progress);
  showTasks("under-way", board.underWay, chosen);
  showTasks("ready", board.ready, chosen);
  showTasks("blocked", board.blocked, chosen);
  byId("path").hidden = !board.criticalPath;
  if (board.criticalPath) showTasks("path", board.criticalPath.tasks, chosen);
  fill(byId("events").querySelector("ul"), board.history.nodes.map(eventRow));
}

export function showTasks(id, { nodes, totalCount }, chosen) {
  const unlisted = totalCount - nodes.length;
  byId(id).querySelector(".count").textContent = number(totalCount);
  fill(
    byId(id).querySelector("ul"),
    nodes.map((task) => taskRow(task, chosen)),
    unlisted > 0 &&
      element("li", { class: "remark" }, `${number(unlisted)} more. Search to find one.`),
    !totalCount && element("li", { class: "remark" }, "None."),
  );
}

export function showLegend() {
  const entry = (sign, name) => element("li", {}, sign, name);
  const line = (kind) => element("span", { class: `line ${kind}` });
  fill(
    byId("legend"),
    Object.entries(STATES).map(([state, { name }]) => entry(stateSign(state), name)),
    entry(CLAIMED_SIGN, " Claimed"),
    entry(STALE_SIGN, " Stale"),
    entry(line("dependency"), "Needed by"),
    entry(line("relation"), "Relates to"),
    entry(line("critical"), "Critical path"),
  );
}

export function stateSign(state) {
  const { sign, name } = STATES[state];
  return element(
    "span",
    { class: `sign ${state}`, role: "img", "aria-label": name, title: name },
    sign,
  );
}

export function refLink(ref, title) {
  return element("a", { href: addressOf({ task: ref }), class: "ref", title }, ref);
}

function showProgress(progress) {
  const counting = progress.total - progress.cancelled;
  const segments = Object.entries(PROGRESS_FIELDS).map(([state, field]) => {
    const segment = element("span", {
      class: state,
      title: `${STATES[state].name}: ${number(progress[field])}`,
    });
    segment.style.width = `${(100 * progress[field]) / (counting || 1)}%`;
    return segment;
  });
  byId("progress-bar").replaceChildren(...segments);
  byId("progress").textContent =
    `${progress.percent}% · ${number(progress.done)} of ${counted(counting, "task")} done`;
}

function taskRow(task, chosen) {
  const link = element(
    "a",
    {
      href: addressOf({ task: task.ref }),
      class: "task",
      "aria-current": task.ref === chosen ? "true" : null,
    },
    stateSign(task.state),
    element(
      "span",
      { class: "title" },
      element("span", { class: "ref" }, task.ref),
      " ",
      task.title,
    ),
  );
  const lines = remarks(task).map((line) => element("p", { class: "remark" }, line));
  return element("li", {}, link, lines, task.blockers && blockersLine(task.blockers));
}

function blockersLine({ nodes, totalCount }) {
  const links = nodes.flatMap(({ ref, title }, place) => [place > 0 && ", ", refLink(ref, title)]);
  const unlisted = totalCount - nodes.length;
  return element(
    "p",
    { class: "remark" },
    "Waits for ",
    links,
    unlisted > 0 && ` and ${number(unlisted)} more`,
  );
}

function eventRow({ at, actor, worker, type, taskRef, summary }) {
  const hasTask = taskRef && type !== "TASK_DELETED";
  const text = element("span", { class: "title" }, summary);
  return element(
    "li",
    {},
    hasTask ? element("a", { href: addressOf({ task: taskRef }) }, text) : text,
    element(
      "p",
      { class: "remark" },
      [relativeTime(at), worker ?? actor].filter(Boolean).join(" · "),
    ),
  );
}
