// Walks over a graph of `tasks` and `edges`, and decides what is worth drawing.

import { ancestry } from "./folding.js";

const FEW_EDGES = 40;

/** Each task's dependency edges on one side: "from" gives those to its dependents. */
function dependenciesBy(end, { tasks, edges }) {
  const lists = new Map(tasks.map((task) => [task.ref, []]));
  for (const edge of edges) if (edge.isDependency) lists.get(edge[end]).push(edge);
  return lists;
}

function reach(start, neighbours) {
  const reached = new Set([start]);
  for (const ref of reached) for (const next of neighbours(ref)) reached.add(next);
  return reached;
}

const startOf = (ref) => `start of ${ref}`;

/**
 * Spells out what epics mean as dependencies, as the server does: a parent waits for its children,
 * and they wait for its start, which waits for its prerequisites. A copy names its `original`.
 */
function withEpics({ tasks, edges }) {
  const parents = new Set(tasks.map((task) => task.parent).filter(Boolean));
  const wait = (from, to, original) => ({ from, to, original, isDependency: true });
  const inherited = tasks
    .filter((task) => task.parent)
    .flatMap(({ ref, parent }) => [
      wait(ref, parent),
      wait(startOf(parent), ref),
      ...(parents.has(ref) ? [wait(startOf(parent), startOf(ref))] : []),
    ]);
  const stated = edges
    .filter((edge) => edge.isDependency)
    .flatMap((edge) =>
      [edge.to, ...(parents.has(edge.to) ? [startOf(edge.to)] : [])].map((to) =>
        wait(edge.from, to, edge),
      ),
    );
  const starts = [...parents].map((ref) => ({ ref: startOf(ref), isStart: true }));
  return { tasks: [...tasks, ...starts], edges: [...stated, ...inherited] };
}

/** The refs and the edges upstream and downstream of a task. */
export function lineage(graph, ref) {
  const whole = withEpics(graph);
  const sides = [
    [dependenciesBy("to", whole), "from"],
    [dependenciesBy("from", whole), "to"],
  ].map(([lists, far]) => {
    const refs = [...reach(ref, (near) => lists.get(near).map((edge) => edge[far]))];
    return { refs, edges: refs.flatMap((near) => lists.get(near).map((edge) => edge.original)) };
  });
  return {
    refs: sides.flatMap((side) => side.refs),
    edges: new Set(sides.flatMap((side) => side.edges)),
  };
}

/** The edges that join each task of `path` to the next: directly, by an epic or through cancelled tasks. */
export function edgesAlong(graph, path) {
  const whole = withEpics(graph);
  const [inward, outward] = [dependenciesBy("to", whole), dependenciesBy("from", whole)];
  const passed = new Set(
    whole.tasks
      .filter(({ state, isStart }) => isStart || state === "CANCELLED")
      .map(({ ref }) => ref),
  );
  const withPassed = (ref, lists, end) =>
    reach(ref, (near) =>
      (lists.get(near) ?? []).map((edge) => edge[end]).filter((far) => passed.has(far)),
    );
  const steps = path.slice(1).flatMap((next, step) => {
    const leading = withPassed(next, inward, "from");
    const leaving = [...withPassed(path[step], outward, "to")].flatMap(
      (ref) => outward.get(ref) ?? [],
    );
    return leaving.filter((edge) => leading.has(edge.to));
  });
  return new Set(steps.map((edge) => edge.original));
}

/** Leaves out finished tasks, but for those `kept`. Dependencies through cancelled ones still show. */
export function withoutFinished(graph, kept) {
  const states = new Map(graph.tasks.map((task) => [task.ref, task.state]));
  const above = ancestry(graph);
  const wanted = graph.tasks.filter(
    ({ ref, state }) => kept.includes(ref) || !["DONE", "CANCELLED"].includes(state),
  );
  const shown = new Set(wanted.flatMap(({ ref }) => [ref, ...above(ref)]));
  const isShown = (ref) => shown.has(ref);
  const isPassed = (ref) => !isShown(ref) && states.get(ref) === "CANCELLED";
  const tasks = graph.tasks.filter((task) => isShown(task.ref));
  const edges = graph.edges.filter((edge) => isShown(edge.from) && isShown(edge.to));
  const inward = dependenciesBy("to", graph);

  for (const { ref: to } of tasks) {
    const prerequisites = (ref) => inward.get(ref).map((edge) => edge.from);
    const direct = new Set([to, ...prerequisites(to)]);
    for (const from of reach(to, (ref) =>
      ref === to || isPassed(ref) ? prerequisites(ref) : [],
    )) {
      if (direct.has(from) || !isShown(from)) continue;
      edges.push({
        id: `${from}>${to}`,
        from,
        to,
        isDependency: true,
        statement: `${to} depends on ${from}`,
        note: "Through a cancelled task.",
      });
    }
  }
  return { tasks, edges };
}

/** The dependency edges that a longer chain implies. Most of an imported graph's are such. */
export function impliedEdges(graph) {
  const implied = new Set();
  if (graph.edges.length <= FEW_EDGES) return implied;
  const outward = dependenciesBy("from", graph);
  // One at a time, since folded epics can wait for each other, and a ring implies all of its exits.
  for (const edge of [...outward.values()].flat()) {
    const onward = (ref) =>
      outward
        .get(ref)
        .filter((other) => other !== edge && !implied.has(other))
        .map((other) => other.to);
    if (reach(edge.from, onward).has(edge.to)) implied.add(edge);
  }
  return implied;
}

/** Each task's place in an order that puts prerequisites first. */
export function workOrder(graph) {
  const outward = dependenciesBy("from", graph);
  const waiting = new Map(
    [...dependenciesBy("to", graph)].map(([ref, edges]) => [ref, edges.length]),
  );
  const order = [...waiting.keys()].filter((ref) => !waiting.get(ref));
  for (const ref of order) {
    for (const { to } of outward.get(ref)) {
      waiting.set(to, waiting.get(to) - 1);
      if (!waiting.get(to)) order.push(to);
    }
  }
  return new Map(order.map((ref, place) => [ref, place]));
}

/** The parts of the graph that no edge joins. */
export function islands({ tasks, edges }) {
  const neighbours = new Map(tasks.map((task) => [task.ref, []]));
  for (const { from, to } of edges) {
    neighbours.get(from).push(to);
    neighbours.get(to).push(from);
  }
  const left = new Set(neighbours.keys());
  const found = [];
  for (const start of left) {
    const refs = reach(start, (ref) => neighbours.get(ref));
    for (const ref of refs) left.delete(ref);
    found.push({
      tasks: tasks.filter((task) => refs.has(task.ref)),
      edges: edges.filter((edge) => refs.has(edge.from)),
    });
  }
  return found;
}
