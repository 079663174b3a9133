// Gathers the project, the task and the graph of one place.

import {
  fetchChain,
  fetchNeighbourhood,
  fetchOutline,
  fetchWholeGraph,
  fitsWhole,
} from "./graphs.js";
import { fetchBoard, fetchSession, fetchTask } from "./queries.js";

const MOST_TASKS_AROUND_A_PATH = 40;

/** Whatever `known`, an earlier snapshot, already has is not fetched again. */
export async function takeSnapshot(place, wishes, known = {}) {
  const taskKey = taskKeyOf(place);
  const [session, task] = await Promise.all([
    known.session ?? fetchSession(),
    place.task && (known.taskKey === taskKey ? known.task : fetchTask(place)),
  ]);
  const wanted =
    task?.project.identifier ?? projectNamedBy(place, known) ?? session.projects[0]?.identifier;
  const isKnown = isCalled(known.board, wanted) && known.withPath === wishes.withPath;
  const board = wanted && (isKnown ? known.board : await fetchBoard(wanted, wishes.withPath));
  if (!board) return { session, missingProject: wanted };

  const path = board.criticalPath?.tasks.nodes.map(({ ref }) => ref) ?? [];
  const start = path[0] ?? firstOf(board.underWay, board.ready, board.blocked, board.topLevel);
  const before = (known.board?.id === board.id && known.part) || {};
  const part = await fetchPart(board, { task, path, start, ...wishes }, before, isKnown);
  return { session, task, taskKey, board, withPath: wishes.withPath, path, start, part };
}

/** What is still true of a snapshot once its project has changed: only where the reader was. */
export function outdated({ board, part } = {}) {
  return { part, board: board && { id: board.id, identifier: board.identifier } };
}

/** The parts of a place that decide what is fetched for its task. */
export function taskKeyOf({ task, depth, budget, panel }) {
  return JSON.stringify([task, depth, budget, panel === "edit", panel === "work"]);
}

/** A ref names its project even if there is no such task. An id does not. */
function projectNamedBy({ project, task }, known) {
  return project || task?.match(/^(\w+)-\d+$/)?.[1].toUpperCase() || known.board?.identifier;
}

function isCalled(project, name) {
  return (
    project &&
    [project.id, project.identifier].some((own) => own.toUpperCase() === name?.toUpperCase())
  );
}

function firstOf(...pages) {
  return pages.flatMap((page) => page.nodes)[0]?.ref;
}

async function fetchPart(board, wishes, before, isCurrent) {
  const { kind, centre, fetchGraph, given } = choosePart(board, wishes, before);
  const key = JSON.stringify([kind, given]);
  const chosen = wishes.task?.ref;
  if (isCurrent && key === before.key) return { ...before, chosen };
  const graph = await fetchGraph(...given);
  const isCentreDeleted = centre && centre === before.centre && !holds(graph, centre);
  if (isCentreDeleted) return fetchPart(board, wishes, {}, false);
  return { kind, centre, chosen, key, graph };
}

function choosePart(board, { task, path, start, ring, unfolded }, before) {
  const { total } = board.progress;
  // A task leaves the path when it is finished, and the reader still wants to see the path.
  const wasOnPath = before.kind === "path" && before.chosen === task?.ref;
  const isOnPath =
    path.length > 0 && !ring.length && (!task || wasOnPath || path.includes(task.ref));
  if (isOnPath && total > MOST_TASKS_AROUND_A_PATH)
    return { kind: "path", fetchGraph: fetchChain, given: [path] };
  if (fitsWhole(board)) return { kind: "whole", fetchGraph: fetchWholeGraph, given: [board] };

  const also = [...path, ...ring];
  const hasEpics = board.topLevel.totalCount < total;
  if (hasEpics && (!task || (before.kind === "outline" && holds(before.graph, task.ref)))) {
    if (task) also.push(task.ref, ...task.blockers.nodes.map(({ ref }) => ref));
    return { kind: "outline", fetchGraph: fetchOutline, given: [board, unfolded, also] };
  }
  const centre = task?.ref ?? before.centre ?? start;
  const given = [board.id, centre, also];
  return { kind: "neighbourhood", centre, fetchGraph: fetchNeighbourhood, given };
}

function holds(graph, ref) {
  return graph.tasks.some((task) => task.ref === ref);
}
