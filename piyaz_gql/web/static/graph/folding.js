// Epics: which are folded, and what is left to draw when they are.

/** A task's ancestors in the graph, nearest first. */
export function ancestry({ tasks }) {
  const parents = new Map(tasks.map(({ ref, parent }) => [ref, parent]));
  const above = (ref) => (parents.get(ref) ? [parents.get(ref), ...above(parents.get(ref))] : []);
  return above;
}

/** The reader's choices. An epic that they have not touched does as the graph's size suggests. */
export class Folds {
  #chosen = new Map();

  get unfolded() {
    return [...this.#chosen].filter(([, isFolded]) => !isFolded).map(([ref]) => ref);
  }

  isFolded(ref, byDefault) {
    return this.#chosen.get(ref) ?? byDefault;
  }

  set(refs, isFolded) {
    for (const ref of refs) this.#chosen.set(ref, isFolded);
  }
}

/** How many of these tasks' children are ready and under way. */
function activityIn(tasks) {
  const sum = (state) => tasks.reduce((total, task) => total + task.childProgress[state], 0);
  return { ready: sum("ready"), underWay: sum("inProgress") + sum("inReview") };
}

/**
 * Hides what is inside folded epics. Their edges move to the epic, and those that then join the
 * same two cards become one, which lists its `members`. `drawnAt` gives the card for any task.
 */
export function fold(graph, isFolded) {
  const above = ancestry(graph);
  const drawnAt = (ref) => above(ref).findLast(isFolded) ?? ref;
  const tasks = graph.tasks.filter(({ ref }) => drawnAt(ref) === ref);
  const open = new Set(tasks.map((task) => task.parent));
  const moved = graph.edges
    .map((edge) => ({ edge, from: drawnAt(edge.from), to: drawnAt(edge.to) }))
    .filter(
      ({ from, to }) => from !== to && !above(from).includes(to) && !above(to).includes(from),
    );
  const bundles = Map.groupBy(moved, ({ edge, from, to }) => `${from} ${to} ${edge.isDependency}`);
  const epicsAt = Map.groupBy(graph.tasks, ({ ref }) => drawnAt(ref));
  return {
    drawnAt,
    tasks: tasks.map((task) => ({
      ...task,
      isOpen: open.has(task.ref),
      inside: activityIn(epicsAt.get(task.ref)),
    })),
    edges: [...bundles.values()].map((bundle) => {
      const [{ edge, from, to }] = bundle;
      return { ...edge, from, to, members: bundle.map((member) => member.edge) };
    }),
  };
}
