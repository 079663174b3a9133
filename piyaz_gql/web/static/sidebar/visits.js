// When the reader last looked at each project in this browser.

// A shorter absence, such as a reload or a look at another window, is part of the same visit.
const LEAST_ABSENCE_MS = 30 * 60_000;

const keyOf = (project) => `piyaz-gql.visit.${project}`;
const stored = (project) => JSON.parse(localStorage.getItem(keyOf(project))) ?? {};

/** Notes that the reader is looking at the project now. */
export function noteVisit(project) {
  if (document.hidden) return;
  const { seenAt, leftAt } = stored(project);
  const wasAway = Date.now() - seenAt > LEAST_ABSENCE_MS;
  localStorage.setItem(
    keyOf(project),
    JSON.stringify({ seenAt: Date.now(), leftAt: wasAway ? seenAt : leftAt }),
  );
}

/** When the visit before this one ended, in milliseconds, if there was one. */
export const lastVisit = (project) => stored(project).leftAt;
