// Selections that several queries share.

export const MORE = "pageInfo { hasNextPage endCursor }";

export const CARD = `fragment Card on Task {
  ref title state stale outOfAttempts notBefore worker assignees
  claim { kind worker expiresAt expired }
  childProgress { total done cancelled ready inProgress inReview }
}`;

export const EDITABLE = `
  ref version title status priority description implementationPlan files tags assignees
  parent { ref }
  acceptanceCriteria { id text checked }
  decisions { id text replaces }`;

export const EVENT = "at actor worker type taskRef summary field before after";

export const CHANGES = `contextChanges(first: 10) { totalCount nodes { ${EVENT} } }`;

export const WAITS = "blockers(first: 4) { totalCount nodes { ref title } }";

/** Every node of a list, or its first pages until they hold `most`. */
export async function everyNode(fetchPage, most = Infinity) {
  const nodes = [];
  let page;
  do {
    page = await fetchPage(page?.pageInfo.endCursor);
    nodes.push(...(page?.nodes ?? []));
  } while (page?.pageInfo.hasNextPage && nodes.length < most);
  return nodes;
}
