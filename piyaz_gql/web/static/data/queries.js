// What the lists and the panel ask of the API. The graph's queries are in graphs.js.

import { query } from "../client.js";
import { CARD, EDITABLE, MORE, everyNode } from "./fragments.js";

const PAGE = 30;
const PAGED = `first: ${PAGE}, after: $after`;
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
  const document = `query Task($id: ID!, $depth: ContextDepth!, $budget: Int!, $isEditing: Boolean!) {
    task(id: $id) {
      ...Card
      ... @include(if: $isEditing) { ${EDITABLE} }
      project { identifier }
      parent { ref title }
      acceptanceCriteria { id text checked }
      upstream(first: 1) { totalCount }
      downstream(first: 1) { totalCount }
      edges(first: 1) { totalCount }
      blockers(first: 25) { nodes { ref } }
      context(depth: $depth, maxBytes: $budget) {
        markdown omissions { section taskRef what count }
      }
    }
  } ${CARD}`;
  return (await query(document, { id, depth, budget, isEditing: panel === "edit" })).task;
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

/** A function that fetches a page of a project's `field`, given `{ id }` and any other variables. */
function pageOf(name, field, selection, variables = "") {
  const document = `query ${name}($id: ID!, $after: String, ${variables}) {
    project(id: $id) { page: ${field} { totalCount ${MORE} nodes { ${selection} } } }
  } ${selection.includes("...Card") ? CARD : ""}`;
  return async (given, after) => (await query(document, { ...given, after })).project?.page;
}

export const fetchUnderWay = pageOf("UnderWay", `tasks(${PAGED}, ${UNDER_WAY})`, "...Card");

export const fetchReady = pageOf("Ready", `ready(${PAGED})`, "...Card");

export const fetchBlocked = pageOf(
  "Blocked",
  `blocked(${PAGED})`,
  "...Card blockers(first: 4) { totalCount nodes { ref title } }",
);

export const fetchFound = pageOf(
  "Found",
  `tasks(${PAGED}, filter: $filter)`,
  "...Card",
  "$filter: TaskFilter",
);

export const fetchAttention = pageOf(
  "Attention",
  `attention(${PAGED})`,
  `reason since task {
    ...Card version status description
    pastAttempts { note }
    holdsUp: edges(first: 3, edgeType: DEPENDS_ON, direction: INCOMING) {
      totalCount nodes { sourceTask { ref title } }
    }
  }`,
);

export const fetchEvents = pageOf(
  "Events",
  `history(${PAGED})`,
  "at actor worker type taskRef summary field before after",
);
