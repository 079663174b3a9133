// Places tasks from prerequisites, at the top, down to their dependents.

import { ancestry } from "./folding.js";
import { islands, workOrder } from "./topology.js";

const CARD = { width: 120, height: 78 };
const EPIC = { width: 220, height: 104 };
const FRAME = { top: 48, side: 9, bottom: 22 };
const GAP = { beside: 14, below: 56, aroundIsland: 10 };
const SLOPE = 4;
const PREFERRED_ASPECT = 1.3;

/**
 * The box of each task by ref, and the points that each edge bends through by id.
 *
 * Dagre would put all unconnected tasks in one row, so each island is laid out alone and they are
 * packed. In an open epic, an island with an edge to the outside is laid out with that outside.
 */
export function layOut(graph) {
  const above = ancestry(graph);
  const levels = Map.groupBy(graph.tasks, (task) => task.parent);
  const reachesOut = new Set();
  const betweenSiblings = graph.edges.map((edge) => {
    const [upper, lower] = [edge.from, edge.to].map((ref) => [ref, ...above(ref)].reverse());
    const depth = upper.findIndex((ref, place) => ref !== lower[place]);
    for (const ref of [...upper.slice(depth + 1), ...lower.slice(depth + 1)]) reachesOut.add(ref);
    return { from: upper[depth], to: lower[depth], parent: upper[depth - 1] ?? null };
  });
  const edgesOf = Map.groupBy(betweenSiblings, (edge) => edge.parent);

  function contentsOf(parent) {
    const tasks = (levels.get(parent) ?? []).map(shapeOf);
    const { tied = [], free = [] } = Object.groupBy(
      islands({ tasks, edges: edgesOf.get(parent) ?? [] }),
      (island) => (island.tasks.some(({ ref }) => reachesOut.has(ref)) ? "tied" : "free"),
    );
    return {
      tied: tied.flatMap((island) => island.tasks),
      packed: pack(free.map((island) => layOutIsland(island.tasks, graph.edges))),
    };
  }

  /** A shape has a size, and perhaps a layout `inside`; or it has `members`, and is their frame. */
  function shapeOf({ ref, isOpen, childProgress }) {
    if (!isOpen) return { ref, ...(childProgress.total ? EPIC : CARD) };
    const { tied, packed } = contentsOf(ref);
    const { width, height } = packed;
    if (tied.length)
      return {
        ref,
        members: width ? [...tied, { ref: `inside ${ref}`, inside: packed, width, height }] : tied,
      };
    const size = {
      width: Math.max(width, EPIC.width),
      height: height + FRAME.top + FRAME.bottom - 2 * GAP.aroundIsland,
    };
    return { ref, inside: packed, sink: (FRAME.top - FRAME.bottom) / 2, ...size };
  }
  return contentsOf(null).packed;
}

function place(part, left, top, whole) {
  const moved = (point) => ({ ...point, x: point.x + left, y: point.y + top });
  for (const [ref, box] of part.boxes) whole.boxes.set(ref, moved(box));
  for (const [id, points] of part.bends) whole.bends.set(id, points.map(moved));
}

/** Fills rows from the top left, the tallest parts first. */
function pack(parts) {
  const area = parts.reduce((sum, part) => sum + part.width * part.height, 0);
  const rowWidth = Math.max(Math.sqrt(area * PREFERRED_ASPECT), ...parts.map((part) => part.width));
  const whole = { boxes: new Map(), bends: new Map(), width: 0, height: 0 };
  const gaps = [];
  for (const part of parts.toSorted((one, other) => other.height - one.height)) {
    let gap = gaps.find(({ width, height }) => part.width <= width && part.height <= height);
    if (!gap) {
      gaps.push((gap = { left: 0, top: whole.height, width: rowWidth, height: part.height }));
      whole.height += part.height;
    }
    const { left, top, width, height } = gap;
    place(part, left, top, whole);
    whole.width = Math.max(whole.width, left + part.width);
    const beside = { left: left + part.width, top, width: width - part.width, height: part.height };
    const below = { left, top: top + part.height, width, height: height - part.height };
    gaps.splice(gaps.indexOf(gap), 1, beside, below);
  }
  return whole;
}

function layOutIsland(shapes, everyEdge) {
  const drawing = new dagre.graphlib.Graph({ compound: shapes.some((shape) => shape.members) });
  drawing.setGraph({ nodesep: GAP.beside, ranksep: GAP.below, edgesep: 6 });
  const cardsOf = new Map();
  const add = (shape, frame) => {
    const { ref, width, height, members } = shape;
    drawing.setNode(ref, members ? {} : { width, height });
    if (frame) drawing.setParent(ref, frame);
    cardsOf.set(ref, members ? members.flatMap((member) => add(member, ref)) : [ref]);
    return cardsOf.get(ref);
  };
  for (const shape of shapes) add(shape);
  const edges = everyEdge.filter(({ from, to }) => cardsOf.has(from) && cardsOf.has(to));
  const routes = connect(drawing, edges, cardsOf);
  dagre.layout(drawing);

  const part = { boxes: new Map(), bends: new Map() };
  const outer = around(shapes.map((shape) => boxOf(shape, drawing, part)));
  const bendsOf = (route) => route.points.slice(2, -2).sort((one, other) => one.y - other.y);
  for (const [id, ends] of routes) part.bends.set(id, bendsOf(drawing.edge(...ends)));
  const xs = [...part.bends.values()].flat().map(({ x }) => x);
  const [left, right] = [Math.min(outer.left, ...xs), Math.max(outer.right, ...xs)];
  const margin = GAP.aroundIsland;
  const island = {
    boxes: new Map(),
    bends: new Map(),
    width: right - left + 2 * margin,
    height: outer.bottom - outer.top + 2 * margin,
  };
  place(part, margin - left, margin - outer.top, island);
  return island;
}

/** Gives dagre the edges, one between any two nodes. Returns the two nodes of each, by its id. */
function connect(drawing, edges, cardsOf) {
  const order = workOrder({ tasks: [...cardsOf.keys()].map((ref) => ({ ref })), edges });
  const join = (upper, lower, weight) => {
    if (drawing.hasEdge(lower, upper)) return [lower, upper];
    if (!drawing.hasEdge(upper, lower)) drawing.setEdge(upper, lower, { weight });
    return [upper, lower];
  };
  // Dagre takes no edge to a frame, so a point in the frame, beyond all of its cards, stands in.
  const endAt = (ref, side) => {
    if (cardsOf.get(ref)[0] === ref) return ref;
    const gate = `${side} ${ref}`;
    drawing.setNode(gate, { width: 1, height: 1 }).setParent(gate, ref);
    for (const card of cardsOf.get(ref)) join(...(side === "top" ? [gate, card] : [card, gate]), 1);
    return gate;
  };
  const dependenciesFirst = edges.toSorted((one, other) => other.isDependency - one.isDependency);
  return dependenciesFirst.map(({ id, from, to, isDependency }) => {
    // A relation has no direction. Pointing it down the work order keeps it from closing a ring.
    const [upper, lower] =
      isDependency || order.get(from) < order.get(to) ? [from, to] : [to, from];
    return [id, join(endAt(upper, "bottom"), endAt(lower, "top"), isDependency ? 2 : 1)];
  });
}

/** Reads a shape's box from the drawing, and notes it and all that it holds in `part`. */
function boxOf({ ref, members, inside, sink = 0 }, drawing, part) {
  let box = drawing.node(ref);
  if (members) {
    const inner = around(members.map((member) => boxOf(member, drawing, part)));
    const [top, bottom] = [inner.top - FRAME.top, inner.bottom + FRAME.bottom];
    const width = inner.right - inner.left + 2 * FRAME.side;
    box = { x: (inner.left + inner.right) / 2, y: (top + bottom) / 2, width, height: bottom - top };
  }
  if (inside) place(inside, box.x - inside.width / 2, box.y + sink - inside.height / 2, part);
  part.boxes.set(ref, box);
  return box;
}

function around(boxes) {
  return {
    left: Math.min(...boxes.map(({ x, width }) => x - width / 2)),
    right: Math.max(...boxes.map(({ x, width }) => x + width / 2)),
    top: Math.min(...boxes.map(({ y, height }) => y - height / 2)),
    bottom: Math.max(...boxes.map(({ y, height }) => y + height / 2)),
  };
}

/** A curve from the bottom of one box to the top of another, as Cytoscape takes it. */
export function curve(upper, lower, bends = []) {
  const start = { x: upper.x, y: upper.y + upper.height / 2 };
  const end = { x: lower.x, y: lower.y - lower.height / 2 };
  // Sideways moves keep to the middle of the gap between rows, clear of the cards.
  const [leaving, arriving] = [start.y + GAP.below / 2, end.y - GAP.below / 2];
  const points = [{ x: start.x, y: leaving - SLOPE }];
  if (bends.length && start.y < end.y) {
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
