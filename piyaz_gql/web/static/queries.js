// Everything that the graph page asks of the API.

import { query } from "./client.js";

const LIST_LENGTH = 30;
const WHOLE_GRAPH = { tasks: 400, edges: 1500 };
const NEIGHBOURHOOD = { hops: 3, tasksEachWay: 25 };

const CARD = "fragment Card on Task { ref title state stale claim { worker expiresAt expired } }";
const LINK = "fragment Link on Edge { id edgeType note sourceTask { ref } targetTask { ref } }";
const MORE = "pageInfo { hasNextPage endCursor }";

export function fetchProjects() {
  const document = `query Projects($after: String) {
    projects(first: 250, after: $after) { nodes { identifier title } ${MORE} }
  }`;
  return everyNode(async (after) => (await query(document, { after })).projects);
}

/** A project's progress and lists. */
export async function fetchBoard(id, withPath) {
  const document = `query Board($id: ID!, $first: Int!, $withPath: Boolean!) {
    project(id: $id) {
      id identifier title revision
      progress { total done cancelled inProgress inReview ready blocked percent }
      edges(first: 1) { totalCount }
      underWay: tasks(first: $first, filter: { state: [IN_PROGRESS, IN_REVIEW] }) {
        totalCount nodes { ...Card }
      }
      ready(first: $first) { totalCount nodes { ...Card } }
      blocked(first: $first) {
        totalCount nodes { ...Card blockers(first: 4) { totalCount nodes { ref title state } } }
      }
      opening: tasks(first: 1) { nodes { ref } }
      criticalPath @include(if: $withPath) { tasks(first: 100) { totalCount nodes { ...Card } } }
      history(first: 15) { nodes { revision at actor worker type taskRef summary } }
    }
  } ${CARD}`;
  return (await query(document, { id, first: LIST_LENGTH, withPath })).project;
}

export async function fetchTask(id, depth, maxBytes) {
  const document = `query Task($id: ID!, $depth: ContextDepth!, $maxBytes: Int!) {
    task(id: $id) {
      ...Card
      project { identifier }
      upstream(first: 1) { totalCount }
      downstream(first: 1) { totalCount }
      edges(first: 100) { totalCount nodes { ...Link } }
      context(depth: $depth, maxBytes: $maxBytes) {
        depth markdown omissions { section taskRef what count }
      }
    }
  } ${CARD} ${LINK}`;
  return (await query(document, { id, depth, maxBytes })).task;
}

export async function searchTasks(id, text) {
  const document = `query Search($id: ID!, $text: String!, $first: Int!) {
    project(id: $id) { tasks(first: $first, filter: { text: $text }) { totalCount nodes { ...Card } } }
  } ${CARD}`;
  return (await query(document, { id, text, first: LIST_LENGTH })).project?.tasks;
}

export function fitsWhole(board) {
  return board.progress.total <= WHOLE_GRAPH.tasks && board.edges.totalCount <= WHOLE_GRAPH.edges;
}

export async function fetchWholeGraph(id) {
  const every = (field, name, fragment) => {
    const document = `query Graph($id: ID!, $after: String) {
      project(id: $id) { page: ${field}(first: 250, after: $after) { nodes { ...${name} } ${MORE} } }
    } ${fragment}`;
    return everyNode(async (after) => (await query(document, { id, after })).project?.page);
  };
  return graphOf(
    ...(await Promise.all([every("tasks", "Card", CARD), every("edges", "Link", LINK)])),
  );
}

/** The tasks nearest to `centre` on each side, what it relates to, and the tasks named in `also`. */
export async function fetchNeighbourhood(centre, also) {
  const found = new Map();
  const fetchNew = async (refs) => {
    const wanted = [...new Set(refs)].filter((ref) => !found.has(ref));
    for (const task of await fetchWithEdges(wanted)) found.set(task.ref, task);
  };
  const sides = [
    { edges: "outgoing", farEnd: "targetTask", frontier: [centre], taken: new Set() },
    { edges: "incoming", farEnd: "sourceTask", frontier: [centre], taken: new Set() },
  ];

  await fetchNew([centre, ...also]);
  for (let hop = 1; hop <= NEIGHBOURHOOD.hops; hop++) {
    for (const side of sides) {
      const next = side.frontier
        .flatMap((ref) => found.get(ref)?.[side.edges].nodes ?? [])
        .filter((edge) => hop === 1 || edge.edgeType === "DEPENDS_ON")
        .map((edge) => edge[side.farEnd].ref)
        .filter((ref) => !side.taken.has(ref));
      side.frontier = [...new Set(next)].slice(0, NEIGHBOURHOOD.tasksEachWay - side.taken.size);
      for (const ref of side.frontier) side.taken.add(ref);
    }
    await fetchNew(sides.flatMap((side) => side.frontier));
  }
  const tasks = [...found.values()];
  return graphOf(
    tasks,
    tasks.flatMap((task) => [...task.outgoing.nodes, ...task.incoming.nodes]),
  );
}

async function fetchWithEdges(refs) {
  if (!refs.length) return [];
  const variables = Object.fromEntries(refs.map((ref, place) => [`t${place}`, ref]));
  const names = Object.keys(variables);
  const document = `query Neighbours(${names.map((name) => `$${name}: ID!`)}) {
    ${names.map((name) => `${name}: task(id: $${name}) { ...Linked }`)}
  }
  fragment Linked on Task {
    ...Card
    outgoing: edges(first: 50, direction: OUTGOING) { nodes { ...Link } }
    incoming: edges(first: 50, direction: INCOMING) { nodes { ...Link } }
  } ${CARD} ${LINK}`;
  return Object.values(await query(document, variables)).filter(Boolean);
}

async function everyNode(fetchPage) {
  const nodes = [];
  let page;
  do {
    page = await fetchPage(page?.pageInfo.endCursor);
    nodes.push(...(page?.nodes ?? []));
  } while (page?.pageInfo.hasNextPage);
  return nodes;
}

/** On the page an edge runs the way work flows: `from` the prerequisite `to` the dependent. */
function graphOf(tasks, edges) {
  const refs = new Set(tasks.map((task) => task.ref));
  const distinct = new Map(edges.map((edge) => [edge.id, edge]));
  return {
    tasks,
    edges: [...distinct.values()]
      .map(({ id, edgeType, note, sourceTask, targetTask }) => ({
        id,
        note,
        isDependency: edgeType === "DEPENDS_ON",
        from: targetTask.ref,
        to: sourceTask.ref,
      }))
      .filter(({ from, to }) => refs.has(from) && refs.has(to)),
  };
}
