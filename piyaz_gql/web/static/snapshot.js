// Gathers all that the page shows for one place.

import {
  fetchBoard,
  fetchNeighbourhood,
  fetchProjects,
  fetchTask,
  fetchWholeGraph,
  fitsWhole,
} from "./queries.js";

/** Whatever `known`, an earlier snapshot, already has is not fetched again. */
export async function takeSnapshot(place, { budget, withPath }, known = {}) {
  const [projects, task] = await Promise.all([
    known.projects ?? fetchProjects(),
    place.task && fetchTask(place.task, place.depth, budget),
  ]);
  const asked =
    task?.project.identifier ?? place.project ?? place.task?.split("-")[0].toUpperCase();
  const identifiers = projects.map((project) => project.identifier);
  const identifier = task || identifiers.includes(asked) ? asked : identifiers[0];
  let missing;
  if (place.task && !task) missing = `There is no task ${place.task}.`;
  else if (asked && asked !== identifier) missing = `There is no project ${asked}.`;

  const isKnown = known.board?.identifier === identifier && known.withPath === withPath;
  const board = identifier && (isKnown ? known.board : await fetchBoard(identifier, withPath));
  if (!board) return { projects };

  const path = board.criticalPath?.tasks.nodes.map(({ ref }) => ref) ?? [];
  const start = path[0] ?? firstOf(board.underWay, board.ready, board.blocked, board.opening);
  let centre = fitsWhole(board) ? null : (task?.ref ?? stayingAt(known, identifier) ?? start);
  let graph = isKnown && known.centre === centre && known.graph;
  graph ||= await (centre ? fetchNeighbourhood(centre, path) : fetchWholeGraph(identifier));
  if (centre && !graph.tasks.some(({ ref }) => ref === centre)) {
    centre = start; // the old centre has been deleted
    graph = await fetchNeighbourhood(centre, path);
  }
  return { projects, task, missing, board, withPath, path, start, centre, graph };
}

/** What is still true of a snapshot once its project has changed: only where the reader was. */
export function outdated({ board, centre } = {}) {
  return { centre, board: board && { identifier: board.identifier } };
}

function stayingAt(known, identifier) {
  return known.board?.identifier === identifier ? known.centre : null;
}

function firstOf(...pages) {
  return pages.flatMap((page) => page.nodes)[0]?.ref;
}
