// What the lists and the panel ask of the API. The graph's queries are in graphs.js.

import { query } from "../client.js";
import { CARD, CHANGES, EDITABLE, EVENT, MORE, WAITS, everyNode } from "./fragments.js";

const PAGED = "first: 30, after: $after";
const COUNTED = `totalCount ${MORE}`;
const UNDER_WAY = "filter: { state: [IN_PROGRESS, IN_REVIEW] }";

export async function fetchSession() {
  const document = `query Session($after: String) {
    viewer { role }
    projects(first: 250, after: $after) { nodes { id identifier title } ${MORE} }
  }`;
  let role;
  const projects = await everyNode(async (after) => {
    const data = await query(document, { after });
    role = data.viewer.role;
    return data.projects;
  });
  return { projects, mayWrite: role !== "READ" };
}

/** A project's counts, and the tasks that a graph could open on. */
export async function fetchBoard(id, withPath) {
  const document = `query Board($id: ID!, $withPath: Boolean!) {
    project(id: $id) {
      id identifier title revision
      progress { total done cancelled inProgress inReview ready waiting blocked percent }
      stuck: tasks(first: 1, filter: { state: [READY], outOfAttempts: true }) { totalCount }
      landed: tasks(first: 1, filter: { landed: true, shipped: false }) { totalCount }
      shipped: tasks(first: 1, filter: { shipped: true }) { totalCount }
      edges(first: 1) { totalCount }
      attention(first: 1) { totalCount }
      topLevel: tasks(first: 1, filter: { topLevel: true }) { totalCount nodes { ref } }
      underWay: tasks(first: 1, ${UNDER_WAY}) { nodes { ref } }
      ready(first: 1) { nodes { ref } }
      blocked(first: 1) { nodes { ref } }
      criticalPath @include(if: $withPath) { tasks(first: 100) { totalCount nodes { ...Card } } }
    }
  } ${CARD}`;
  return (await query(document, { id, withPath })).project;
}

export async function fetchTask({ task: id, depth, budget, panel }) {
  const document = `query Task(
    $id: ID!, $depth: ContextDepth!, $budget: Int!, $isEditing: Boolean!, $withWork: Boolean!
  ) {
    task(id: $id) {
      ...Card kind version status description executionRecord ${CHANGES}
      ... @include(if: $isEditing) { ${EDITABLE} }
      ... @include(if: $withWork) {
        commit branch prUrl landedAt shippedAt reverts { ref title }
        acceptanceCriteria { id text checked unmetReason }
        decisions { id text }
      }
      project { identifier }
      parent { ref title }
      upstream(first: 1) { totalCount }
      downstream(first: 1) { totalCount }
      edges(first: 1) { totalCount }
      blockers(first: 25) { totalCount nodes { ref title } }
      context(depth: $depth, maxBytes: $budget) {
        markdown omissions { section taskRef what count }
      }
    }
  } ${CARD}`;
  const parts = { isEditing: panel === "edit", withWork: panel === "work" };
  return (await query(document, { id, depth, budget, ...parts })).task;
}

/** A task as it is now, for a form that is about to write. */
export async function fetchStanding(id) {
  const document = `query Standing($id: ID!) {
    task(id: $id) {
      ref version state status title description executionRecord commit landedAt openDescendants
      childProgress { total } ${WAITS}
    }
  }`;
  return (await query(document, { id })).task;
}

export async function fetchBuiltOnBy(id) {
  const document = `query BuiltOnBy($id: ID!) {
    task(id: $id) { builtOnBy(first: 10) { totalCount nodes { ref title } } }
  }`;
  return (await query(document, { id })).task?.builtOnBy;
}

export async function fetchChildren({ id }, after) {
  const document = `query Children($id: ID!, $after: String) {
    task(id: $id) { children(${PAGED}) { totalCount ${MORE} nodes { ref title state } } }
  }`;
  return (await query(document, { id, after })).task?.children;
}

export async function fetchEditable(id) {
  const document = `query Editable($id: ID!) { task(id: $id) { ${EDITABLE} } }`;
  return (await query(document, { id })).task;
}

export async function fetchEdges({ id }, after) {
  const document = `query Edges($id: ID!, $after: String) {
    task(id: $id) {
      edges(${PAGED}) {
        totalCount ${MORE}
        nodes { id edgeType note sourceTask { ref title state } targetTask { ref title state } }
      }
    }
  }`;
  return (await query(document, { id, after })).task?.edges;
}

export async function fetchRules(id) {
  const document = "query Rules($id: ID!) { project(id: $id) { rules { id text paths tags } } }";
  return (await query(document, { id })).project?.rules;
}

export async function fetchDigest(id, since) {
  const document = `query Digest($id: ID!, $since: DateTime!) {
    project(id: $id) { digest(since: $since) }
  }`;
  return (await query(document, { id, since })).project?.digest;
}

/** A function that fetches a project's `page`, given `{ id }` and any other variables. */
function pageOf(document) {
  return async (given, after) => (await query(document, { ...given, after })).project?.page;
}

export const fetchUnderWay = pageOf(`query UnderWay($id: ID!, $after: String) {
  project(id: $id) { page: tasks(${PAGED}, ${UNDER_WAY}) { ${COUNTED} nodes { ...Card } } }
} ${CARD}`);

export const fetchReady = pageOf(`query Ready($id: ID!, $after: String) {
  project(id: $id) { page: ready(${PAGED}) { ${COUNTED} nodes { ...Card } } }
} ${CARD}`);

export const fetchBlocked = pageOf(`query Blocked($id: ID!, $after: String) {
  project(id: $id) { page: blocked(${PAGED}) { ${COUNTED} nodes { ...Card ${WAITS} } } }
} ${CARD}`);

export const fetchFound = pageOf(`query Found($id: ID!, $after: String, $filter: TaskFilter) {
  project(id: $id) {
    page: tasks(${PAGED}, filter: $filter) { ${COUNTED} nodes { ...Card ${WAITS} } }
  }
} ${CARD}`);

export const fetchAttention = pageOf(`query Attention($id: ID!, $after: String) {
  project(id: $id) {
    page: attention(${PAGED}) {
      ${COUNTED}
      nodes {
        reason since note
        task {
          ...Card version status description executionRecord ${CHANGES}
          pastAttempts { note }
          holdsUp: edges(first: 3, edgeType: DEPENDS_ON, direction: INCOMING) {
            totalCount nodes { sourceTask { ref title } }
          }
        }
      }
    }
  }
} ${CARD}`);

export const fetchEvents = pageOf(`query Events($id: ID!, $after: String) {
  project(id: $id) { page: history(${PAGED}) { ${COUNTED} nodes { ${EVENT} } } }
}`);
