// Small elements that several parts of the page show.

import { element } from "./dom.js";
import { linkFromHere, linkTo } from "./place.js";
import { STATES, isFinished, number, remarks } from "./words.js";

const PROGRESS_NAMES = { ...STATES, STUCK: { name: "Out of attempts" } };
const PROGRESS_FIELDS = {
  DONE: "done",
  IN_REVIEW: "inReview",
  IN_PROGRESS: "inProgress",
  READY: "ready",
  WAITING: "waiting",
  STUCK: "stuck",
  BLOCKED: "blocked",
};

export const remark = (...children) => element("p", { class: "remark" }, ...children);

export const button = (name, click, attributes) =>
  element("button", { type: "button", click, ...attributes }, name);

export function stateSign(state) {
  const { sign, name } = STATES[state];
  return element(
    "span",
    { class: `sign ${state}`, role: "img", "aria-label": name, title: name },
    sign,
  );
}

export function refLink({ ref, title }) {
  return element("a", { href: linkTo({ task: ref }), class: "ref", title }, ref);
}

/** Links to a page of tasks, and the count of those beyond it. */
export function refLinks(tasks, totalCount) {
  const unlisted = totalCount - tasks.length;
  return [
    ...tasks.flatMap((task, place) => [place > 0 && ", ", refLink(task)]),
    unlisted > 0 && ` and ${number(unlisted)} more`,
  ];
}

export function taskLink({ ref, title, state }, chosen, changes) {
  return element(
    "a",
    {
      href: linkTo({ task: ref, ...changes }),
      class: "task",
      "aria-current": ref === chosen || null,
    },
    stateSign(state),
    element("span", { class: "title" }, element("span", { class: "ref" }, ref), " ", title),
  );
}

export function reviewLink({ ref }) {
  const href = linkTo({ task: ref, panel: "work" });
  return element("a", { href, class: "button" }, "Open the review");
}

export function taskRow(task, chosen) {
  return element(
    "li",
    {},
    taskLink(task, chosen),
    remarks(task).map((line) => remark(line)),
    task.blockers && waitsFor(task),
  );
}

export function waitsFor(task) {
  const { nodes, totalCount } = task.blockers;
  return totalCount > 0 && !isFinished(task) && remark("Waits for ", refLinks(nodes, totalCount));
}

/** A bar with a segment for each state that `progress` counts. */
export function progressBar(progress) {
  const segments = Object.entries(PROGRESS_FIELDS)
    .filter(([, field]) => progress[field])
    .map(([state, field]) => {
      const title = `${PROGRESS_NAMES[state].name}: ${number(progress[field])}`;
      const segment = element("span", { class: state, title });
      segment.style.width = `${(100 * progress[field]) / (progress.total - progress.cancelled)}%`;
      return segment;
    });
  return element("span", { class: "progress-bar", "aria-hidden": true }, segments);
}

/** Gives each tab the whole address that it leads to, so that its link can be copied. */
export function aimTabs(tabs, part) {
  for (const link of tabs.querySelectorAll("a"))
    link.href = linkFromHere({ [part]: link.dataset.name });
}

/** Marks the link whose `data-name` is the current one, and shows only the pane with that id. */
export function showTab(tabs, current) {
  for (const link of tabs.querySelectorAll("a")) {
    const isCurrent = link.dataset.name === current;
    link.ariaCurrent = isCurrent ? "page" : null;
    const pane = document.getElementById(link.getAttribute("aria-controls"));
    if (pane) pane.hidden = !isCurrent;
  }
}
