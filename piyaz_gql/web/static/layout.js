// Places tasks from prerequisites, at the top, down to their dependents.

import { islands, workOrder } from "./topology.js";

export const CARD = { width: 150, height: 60 };
const GAP = { beside: 14, below: 38, betweenIslands: 36 };
const PREFERRED_ASPECT = 1.4;

/** The centre of each task by ref, and the points that each edge bends through by id. */
export function layOut(graph) {
  const parts = islands(graph).map(layOutIsland);
  const area = parts.reduce((sum, part) => sum + part.width * part.height, 0);
  const rowWidth = Math.max(Math.sqrt(area * PREFERRED_ASPECT), ...parts.map((part) => part.width));
  const centres = new Map();
  const bends = new Map();
  let [left, top, rowHeight] = [0, 0, 0];

  for (const part of parts.sort((one, other) => other.height - one.height)) {
    if (left + part.width > rowWidth) [left, top, rowHeight] = [0, top + rowHeight, 0];
    const moved = ({ x, y }) => ({ x: x + left, y: y + top });
    for (const [ref, centre] of part.centres) centres.set(ref, moved(centre));
    for (const [id, points] of part.bends) bends.set(id, points.map(moved));
    left += part.width;
    rowHeight = Math.max(rowHeight, part.height);
  }
  return { centres, bends };
}

function layOutIsland(island) {
  const order = workOrder(island);
  const drawing = new dagre.graphlib.Graph({ multigraph: true });
  drawing.setGraph({ nodesep: GAP.beside, ranksep: GAP.below, edgesep: 8 });
  for (const { ref } of island.tasks) drawing.setNode(ref, { ...CARD });
  for (const { id, from, to, isDependency } of island.edges) {
    // A relation has no direction. Pointing it down the work order keeps it from closing a ring.
    const ends = isDependency || order.get(from) < order.get(to) ? [from, to] : [to, from];
    drawing.setEdge(...ends, { weight: isDependency ? 2 : 1 }, id);
  }
  dagre.layout(drawing);
  return {
    width: drawing.graph().width + GAP.betweenIslands,
    height: drawing.graph().height + GAP.betweenIslands,
    centres: drawing.nodes().map((ref) => [ref, drawing.node(ref)]),
    bends: drawing.edges().map((edge) => [edge.name, drawing.edge(edge).points.slice(2, -2)]),
  };
}

/** A curve from the bottom of one card to the top of a lower one, as Cytoscape takes it. */
export function curve(upper, lower, bends = []) {
  const start = { x: upper.x, y: upper.y + CARD.height / 2 };
  const end = { x: lower.x, y: lower.y - CARD.height / 2 };
  const points = [
    { x: start.x, y: start.y + GAP.below / 2.5 },
    ...(bends.length ? [{ x: bends[0].x, y: start.y + GAP.below / 1.5 }] : []),
    ...bends,
    ...(bends.length ? [{ x: bends.at(-1).x, y: end.y - GAP.below / 1.2 }] : []),
    { x: end.x, y: end.y - GAP.below / 1.8 },
  ];
  const [dx, dy] = [end.x - start.x, end.y - start.y];
  const length = Math.hypot(dx, dy);
  return {
    along: points.map(({ x, y }) => ((x - start.x) * dx + (y - start.y) * dy) / length ** 2),
    aside: points.map(({ x, y }) => ((y - start.y) * dx - (x - start.x) * dy) / length),
  };
}
