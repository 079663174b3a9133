// Walks over a graph of `tasks` and `edges`, and decides what is worth drawing.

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

/** The refs upstream and downstream of a task. Both sets hold the task itself. */
export function lineage(graph, ref) {
  const [inward, outward] = [dependenciesBy("to", graph), dependenciesBy("from", graph)];
  return {
    upstream: reach(ref, (near) => inward.get(near).map((edge) => edge.from)),
    downstream: reach(ref, (near) => outward.get(near).map((edge) => edge.to)),
  };
}

/** The edges that join each task of `path` to the next, directly or through cancelled tasks. */
export function edgesAlong(graph, path) {
  const [inward, outward] = [dependenciesBy("to", graph), dependenciesBy("from", graph)];
  const cancelled = new Set(
    graph.tasks.filter(({ state }) => state === "CANCELLED").map(({ ref }) => ref),
  );
  const withCancelled = (ref, lists, end) =>
    reach(ref, (near) =>
      (lists.get(near) ?? []).map((edge) => edge[end]).filter((far) => cancelled.has(far)),
    );
  const steps = path.slice(1).flatMap((next, step) => {
    const leading = withCancelled(next, inward, "from");
    const leaving = [...withCancelled(path[step], outward, "to")].flatMap(
      (ref) => outward.get(ref) ?? [],
    );
    return leaving.filter((edge) => leading.has(edge.to));
  });
  return new Set(steps);
}

/** Leaves out finished tasks, but for `kept`. Dependencies through cancelled ones still show. */
export function withoutFinished(graph, kept) {
  const states = new Map(graph.tasks.map((task) => [task.ref, task.state]));
  const isShown = (ref) => ref === kept || !["DONE", "CANCELLED"].includes(states.get(ref));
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
  const dependents = (ref) => outward.get(ref).map((edge) => edge.to);
  for (const [ref, edges] of outward) {
    const beyond = reach(ref, (near) =>
      near === ref ? dependents(ref).flatMap(dependents) : dependents(near),
    );
    for (const edge of edges) if (beyond.has(edge.to)) implied.add(edge);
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
