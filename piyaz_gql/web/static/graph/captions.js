// The words around the graph: what part of the project it shows, its epics, and the legend.

import { outlineHasEveryEdge } from "../data/graphs.js";
import { byId, element, fill } from "../dom.js";
import { afterPause } from "../live.js";
import { progressBar, remark, stateSign, taskLink } from "../parts.js";
import {
  CLAIMED_SIGN,
  STALE_SIGN,
  STATES,
  STUCK_SIGN,
  activityOf,
  counted,
  doneOf,
  number,
} from "../words.js";

export function showScope(snapshot, drawn, { implied, ring }) {
  const { total } = snapshot.board.progress;
  byId("scope").textContent = [
    ring.length && `Refused, since it would close this ring: ${ring.join(" → ")}.`,
    ...partOf(snapshot, drawn),
    implied.size &&
      `Edges that a longer chain implies (${number(implied.size)}) show only for the chosen task.`,
  ]
    .filter(Boolean)
    .join(" ");
  byId("nothing-drawn").hidden = drawn.tasks.length > 0;
  byId("nothing-drawn").textContent = total
    ? "Every task is finished."
    : "This project has no tasks yet.";
}

function partOf({ board, task, part: { kind, centre, graph } }, drawn) {
  const share = `${number(drawn.tasks.length)} of ${counted(board.progress.total, "task")}`;
  if (kind === "path") return [`Showing only the critical path: ${share}.`];
  if (kind === "neighbourhood") {
    const own = graph.edges.filter(({ from, to }) => from === centre || to === centre);
    const cut = task && task.edges.totalCount - own.length;
    const children = graph.tasks.find(({ ref }) => ref === centre)?.childProgress.total;
    const missing = children - graph.tasks.filter(({ parent }) => parent === centre).length;
    return [
      `Showing the neighbourhood of ${centre}: ${share}.`,
      missing > 0 && `Not drawn: ${number(missing)} of its ${number(children)} children.`,
      cut > 0 &&
        `Not drawn: ${number(cut)} of its ${counted(task.edges.totalCount, "edge")}. Blockers come first.`,
    ];
  }
  if (kind === "whole") {
    const isPart = drawn.tasks.length && drawn.tasks.length < board.progress.total;
    return [isPart && `Showing ${share}. The rest are folded or hidden.`];
  }
  const levels = Map.groupBy(graph.tasks, (one) => one.parent);
  const missing = [
    board.topLevel.totalCount - (levels.get(null)?.length ?? 0),
    ...drawn.tasks
      .filter((one) => one.isOpen)
      .map((epic) => epic.childProgress.total - levels.get(epic.ref).length),
  ].reduce((sum, count) => sum + count);
  return [
    `Showing the top level and the epics that you unfold: ${share}.`,
    missing > 0 &&
      `Too many to draw: ${number(missing)} more at these levels, finished ones first.`,
    !outlineHasEveryEdge(board) && "Edges between the insides of two folded epics are not drawn.",
  ];
}

/** Keeps a count of the cards that the camera leaves out. */
export function countOutOfSight(cy) {
  const count = () => {
    const { x1, x2, y1, y2 } = cy.extent();
    const isOutside = ({ x, y }) => x < x1 || x > x2 || y < y1 || y > y2;
    const { length } = cy.nodes(".task").filter((card) => isOutside(card.position()));
    byId("out-of-sight").textContent = length ? `${counted(length, "card")} out of sight` : "";
  };
  cy.on("viewport resize add remove", afterPause(count));
}

/** The graph's epics as a list, in which the keyboard can fold them. */
export function showEpics(epics, chosen) {
  const row = (epic) => {
    const verb = epic.isOpen ? "Fold" : "Unfold";
    return element(
      "li",
      {},
      taskLink(epic, chosen),
      remark(
        progressBar(epic.childProgress),
        doneOf(epic.childProgress),
        element("button", { value: epic.ref, "aria-label": `${verb} ${epic.ref}` }, verb),
      ),
      !epic.isOpen && remark(activityOf(epic.inside)),
    );
  };
  byId("epics").hidden = !epics.length;
  byId("epics").querySelector(".count").textContent = number(epics.length);
  fill(byId("epics").querySelector("ul"), epics.map(row));
}

export function showLegend() {
  const entry = (sign, name) => element("li", {}, sign, name);
  const line = (kind) => element("span", { class: `line ${kind}` });
  fill(
    byId("legend"),
    Object.entries(STATES).map(([state, { name }]) => entry(stateSign(state), name)),
    entry(CLAIMED_SIGN, " Claimed"),
    entry(STUCK_SIGN, " Out of attempts"),
    entry(STALE_SIGN, " Stale"),
    entry(line("dependency"), "Needed by"),
    entry(line("relation"), "Relates to"),
    entry(line("critical"), "Critical path"),
  );
}
