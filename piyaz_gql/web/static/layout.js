// Places tasks from prerequisites, at the top, down to their dependents.

import { islands, workOrder } from "./topology.js";

export const CARD = { width: 120, height: 78 };
const GAP = { beside: 14, below: 56, betweenIslands: 40 };
const SLOPE = 4;
const PREFERRED_ASPECT = 1.4;

/** The centre of each task by ref, and the points that each edge bends through by id. */
export function layOut(graph) {
  const parts = islands(graph)
    .map(layOutIsland)
    .sort((one, other) => other.area - one.area);
  const area = parts.reduce((sum, part) => sum + part.area, 0);
  const rowWidth = Math.max(Math.sqrt(area * PREFERRED_ASPECT), ...parts.map((part) => part.width));
  const centres = new Map();
  const bends = new Map();
  const rows = [];

  for (const part of parts) {
    let row = rows.find(({ width }) => width + part.width <= rowWidth);
    if (!row) rows.push((row = { width: 0, parts: [] }));
    row.parts.push({ ...part, left: row.width });
    row.width += part.width;
  }
  let top = 0;
  for (const row of rows) {
    for (const part of row.parts) {
      const moved = ({ x, y }) => ({ x: x + part.left, y: y + top });
      for (const [ref, centre] of part.centres) centres.set(ref, moved(centre));
      for (const [id, points] of part.bends) bends.set(id, points.map(moved));
    }
    top += Math.max(...row.parts.map((part) => part.height));
  }
  return { centres, bends };
}

function layOutIsland(island) {
  const order = workOrder(island);
  const drawing = new dagre.graphlib.Graph({ multigraph: true });
  drawing.setGraph({ nodesep: GAP.beside, ranksep: GAP.below, edgesep: 6 });
  for (const { ref } of island.tasks) drawing.setNode(ref, { ...CARD });
  for (const { id, from, to, isDependency } of island.edges) {
    // A relation has no direction. Pointing it down the work order keeps it from closing a ring.
    const ends = isDependency || order.get(from) < order.get(to) ? [from, to] : [to, from];
    drawing.setEdge(...ends, { weight: isDependency ? 2 : 1 }, id);
  }
  dagre.layout(drawing);
  const width = drawing.graph().width + GAP.betweenIslands;
  const height = drawing.graph().height + GAP.betweenIslands;
  return {
    width,
    height,
    area: width * height,
    centres: drawing.nodes().map((ref) => [ref, drawing.node(ref)]),
    bends: drawing.edges().map((edge) => [edge.name, drawing.edge(edge).points.slice(2, -2)]),
  };
}

/** A curve from the bottom of one card to the top of a lower one, as Cytoscape takes it. */
export function curve(upper, lower, bends = []) {
  const start = { x: upper.x, y: upper.y + CARD.height / 2 };
  const end = { x: lower.x, y: lower.y - CARD.height / 2 };
  // Sideways moves keep to the middle of the gap between rows, clear of the cards.
  const [leaving, arriving] = [start.y + GAP.below / 2, end.y - GAP.below / 2];
  const points = [{ x: start.x, y: leaving - SLOPE }];
  if (bends.length) {
    const [first, last] = [bends[0].x, bends.at(-1).x];
    points.push({ x: first, y: leaving }, { x: first, y: leaving + GAP.below / 2 }, ...bends);
    points.push({ x: last, y: arriving - GAP.below / 2 }, { x: last, y: arriving - SLOPE });
  }
  points.push({ x: end.x, y: arriving });

  const [dx, dy] = [end.x - start.x, end.y - start.y];
  const length = Math.hypot(dx, dy);
  return {
    along: points.map(({ x, y }) => ((x - start.x) * dx + (y - start.y) * dy) / length ** 2),
    aside: points.map(({ x, y }) => ((y - start.y) * dx - (x - start.x) * dy) / length),
  };
}
