// Fetches the part of a project's graph that is to be drawn.

import { query } from "../client.js";
import { CARD, MORE, everyNode } from "./fragments.js";

const WHOLE = { tasks: 400, edges: 1500 };
const OUTLINE = { tasksInALevel: 300, edges: 2500 };
const NEIGHBOURHOOD = { hops: 3, tasksEachWay: 25, doneInAStep: 5 };
const UNFINISHED = ["DRAFT", "PLANNED", "IN_PROGRESS", "IN_REVIEW"];

const NODE = `fragment Node on Task { ...Card parent { ref } } ${CARD}`;
const LINK = `fragment Link on Edge {
  id edgeType note sourceTask { ref state } targetTask { ref state }
}`;
// An end that is inside a folded epic is drawn at that epic.
const DEEP_END = "ref parent { ref parent { ref parent { ref } } }";
const DEEP_LINK = `fragment Link on Edge {
  id edgeType note sourceTask { ${DEEP_END} } targetTask { ${DEEP_END} }
}`;
const EVERY_EDGE = `project(id: $id) { edges(first: 250, after: $after) { nodes { ...Link } ${MORE} } }`;
const EDGES = `query GraphEdges($id: ID!, $after: String) { ${EVERY_EDGE} } ${LINK}`;
const DEEP_EDGES = `query GraphEdges($id: ID!, $after: String) { ${EVERY_EDGE} } ${DEEP_LINK}`;
const LINKED = `fragment Linked on Task {
  ...Node
  blockers(first: 25) { nodes { ref state } }
  outgoing: edges(first: 50, direction: OUTGOING) { nodes { ...Link } }
  incoming: edges(first: 50, direction: INCOMING) { nodes { ...Link } }
} ${NODE} ${LINK}`;

export function fitsWhole(board) {
  return board.progress.total <= WHOLE.tasks && board.edges.totalCount <= WHOLE.edges;
}

export const outlineHasEveryEdge = (board) => board.edges.totalCount <= OUTLINE.edges;

export async function fetchWholeGraph({ id }) {
  const document = `query Graph($id: ID!, $after: String) {
    project(id: $id) { tasks(first: 250, after: $after) { nodes { ...Node } ${MORE} } }
  } ${NODE}`;
  const page = async (after) => (await query(document, { id, after })).project?.tasks;
  return graphOf(...(await Promise.all([everyNode(page), everyEdge(id, EDGES)])));
}

/** The top level, the children of the `unfolded` epics, and the tasks named in `also`. */
export async function fetchOutline(board, unfolded, also) {
  const found = new Map();
  const addLevel = async (filter, size) => {
    const status = size > OUTLINE.tasksInALevel ? UNFINISHED : undefined;
    const tasks = await fetchLevel(board.id, { ...filter, status });
    for (const task of tasks) found.set(task.ref, task);
  };
  const [edges] = await Promise.all([
    outlineHasEveryEdge(board) ? everyEdge(board.id, DEEP_EDGES) : [],
    addLevel({ topLevel: true }, board.topLevel.totalCount),
  ]);
  await addTasks(found, also);
  // Iterating a Map reaches what is added meanwhile, so this goes down through the levels.
  for (const [ref, { childProgress }] of found) {
    if (unfolded.includes(ref)) await addLevel({ parentId: ref }, childProgress.total);
  }
  const standsIn = (ref) => found.has(ref) && !unfolded.includes(ref);
  const drawnAt = (end) => {
    if (found.has(end.ref) || !end.parent) return end.ref;
    const above = drawnAt(end.parent);
    return standsIn(above) ? above : end.ref;
  };
  return graphOf([...found.values()], edges, drawnAt);
}

/** Just these tasks, in their epics, with any cancelled tasks that they depend through. */
export async function fetchChain(refs) {
  const found = new Map();
  await addTasks(found, refs);
  const prerequisites = refs.flatMap((ref) => found.get(ref)?.outgoing.nodes ?? []);
  const cancelled = prerequisites
    .map((edge) => edge.targetTask)
    .filter(({ state }) => state === "CANCELLED");
  await addTasks(
    found,
    cancelled.map(({ ref }) => ref),
  );
  return graphOf([...found.values()]);
}

/** The tasks nearest to `centre` on each side, unfinished ones first; its children; and `also`. */
export async function fetchNeighbourhood(project, centre, also) {
  const found = new Map();
  const sides = [upstreamOf, downstreamOf].map((nextTo) => ({
    nextTo,
    frontier: [centre],
    taken: new Set(),
  }));
  await addTasks(found, [centre, ...also]);
  for (let hop = 1; hop <= NEIGHBOURHOOD.hops; hop++) {
    const isFollowed = (edge) => hop === 1 || edge.edgeType === "DEPENDS_ON";
    for (const side of sides) {
      const next = side.frontier
        .flatMap((ref) => (found.has(ref) ? side.nextTo(found.get(ref), isFollowed) : []))
        .filter(({ ref }) => !side.taken.has(ref));
      side.frontier = unfinishedFirst(next).slice(0, NEIGHBOURHOOD.tasksEachWay - side.taken.size);
      for (const ref of side.frontier) side.taken.add(ref);
    }
    await addTasks(
      found,
      sides.flatMap((side) => side.frontier),
    );
  }
  if (found.get(centre)?.childProgress.total)
    for (const child of await fetchLevel(project, { parentId: centre }))
      if (!found.has(child.ref)) found.set(child.ref, child);
  return graphOf([...found.values()]);
}

function upstreamOf({ blockers, outgoing }, isFollowed) {
  return [...blockers.nodes, ...outgoing.nodes.filter(isFollowed).map((edge) => edge.targetTask)];
}

function downstreamOf({ incoming }, isFollowed) {
  return incoming.nodes.filter(isFollowed).map((edge) => edge.sourceTask);
}

function unfinishedFirst(tasks) {
  const refsOf = (some) => [...new Set(some.map(({ ref }) => ref))];
  const { unfinished = [], done = [] } = Object.groupBy(tasks, ({ state }) =>
    state === "DONE" ? "done" : "unfinished",
  );
  return [...refsOf(unfinished), ...refsOf(done).slice(0, NEIGHBOURHOOD.doneInAStep)];
}

function everyEdge(id, document) {
  return everyNode(async (after) => (await query(document, { id, after })).project?.edges);
}

function fetchLevel(id, filter) {
  const document = `query Level($id: ID!, $filter: TaskFilter, $after: String) {
    project(id: $id) {
      tasks(first: 100, after: $after, filter: $filter) {
        ${MORE}
        nodes {
          ...Node
          outgoing: edges(first: 25, direction: OUTGOING) { nodes { ...Link } }
          incoming: edges(first: 25, direction: INCOMING) { nodes { ...Link } }
        }
      }
    }
  } ${NODE} ${DEEP_LINK}`;
  const page = async (after) => (await query(document, { id, filter, after })).project?.tasks;
  return everyNode(page, OUTLINE.tasksInALevel);
}

/** Adds to `found` those of the tasks that it lacks, and their ancestors. */
async function addTasks(found, refs) {
  const wanted = [...new Set(refs)].filter((ref) => ref && !found.has(ref));
  if (!wanted.length) return;
  const variables = Object.fromEntries(wanted.map((ref, place) => [`t${place}`, ref]));
  const names = Object.keys(variables);
  const declared = names.map((name) => `$${name}: ID!`);
  const fields = names.map((name) => `${name}: task(id: $${name}) { ...Linked }`);
  const document = `query Neighbours(${declared}) { ${fields} } ${LINKED}`;
  const tasks = Object.values(await query(document, variables)).filter(Boolean);
  for (const task of tasks) found.set(task.ref, task);
  await addTasks(
    found,
    tasks.map((task) => task.parent?.ref),
  );
}

/** On the page an edge runs the way work flows: `from` the prerequisite `to` the dependent. */
function graphOf(tasks, moreEdges = [], drawnAt = (end) => end.ref) {
  const refs = new Set(tasks.map((task) => task.ref));
  const own = tasks.flatMap(({ outgoing, incoming }) =>
    outgoing ? [...outgoing.nodes, ...incoming.nodes] : [],
  );
  const distinct = new Map([...moreEdges, ...own].map((edge) => [edge.id, edge]));
  return {
    tasks: tasks.map((task) => ({
      ...task,
      parent: refs.has(task.parent?.ref) ? task.parent.ref : null,
    })),
    edges: [...distinct.values()]
      .map(({ id, edgeType, note, sourceTask, targetTask }) => ({
        id,
        note,
        isDependency: edgeType === "DEPENDS_ON",
        statement: `${sourceTask.ref} ${edgeType === "DEPENDS_ON" ? "depends on" : "relates to"} ${targetTask.ref}`,
        from: drawnAt(targetTask),
        to: drawnAt(sourceTask),
      }))
      .filter(({ from, to }) => from !== to && refs.has(from) && refs.has(to)),
  };
}
