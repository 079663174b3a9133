// How states, counts, times and workers are put to the reader.

export const STATES = {
  DRAFT: { sign: "◌", name: "Draft" },
  PLANNABLE: { sign: "○", name: "Plannable" },
  BLOCKED: { sign: "■", name: "Blocked" },
  WAITING: { sign: "?", name: "Waiting" },
  READY: { sign: "►", name: "Ready" },
  IN_PROGRESS: { sign: "◐", name: "In progress" },
  IN_REVIEW: { sign: "◆", name: "In review" },
  DONE: { sign: "✓", name: "Done" },
  CANCELLED: { sign: "✕", name: "Cancelled" },
};
export const CLAIMED_SIGN = "⚑";
export const STUCK_SIGN = "⊘";
export const STALE_SIGN = "⚠\uFE0E"; // as text, not as an emoji

const NOBODY = "unknown"; // the API's worker for imported work that nobody has held
const SECONDS_IN = { day: 86400, hour: 3600, minute: 60 };
// The server words some sentences for programs and agents. They name an input, or warn of prompts.
const FOR_PROGRAMS =
  /\b(idempotencyKey|acknowledgeRevision|contextChanges|claimToken|outrank your own)\b/;
const RELATIVE = new Intl.RelativeTimeFormat("en");
const LIST = new Intl.ListFormat("en-GB");

export const number = (value) => value.toLocaleString("en");

export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

export const listed = (items) => LIST.format(items);

export const sentenceCase = (name) => name[0] + name.slice(1).toLowerCase().replaceAll("_", " ");

export const shortCommit = (commit) => commit.replace(/^([0-9a-f]{10})[0-9a-f]{30,}$/, "$1");

/** The server's own text, without the sentences that a person could not act on. */
export function forPeople(text) {
  const sentences = text.split(/(?<=\.) /);
  return sentences.filter((sentence) => !FOR_PROGRAMS.test(sentence)).join(" ");
}

export function relativeTime(instant) {
  const seconds = (new Date(instant) - Date.now()) / 1000;
  for (const [unit, length] of Object.entries(SECONDS_IN)) {
    if (Math.abs(seconds) >= length) return RELATIVE.format(Math.round(seconds / length), unit);
  }
  return seconds > 5 ? "within a minute" : "just now";
}

export const isHeld = ({ claim }) => Boolean(claim) && !claim.expired;

export const isStuck = (task) => task.outOfAttempts && !isHeld(task);

export const isFinished = ({ state }) => state === "DONE" || state === "CANCELLED";

export const doneOf = ({ done, total, cancelled }) =>
  `${number(done)} of ${number(total - cancelled)} done`;

export const activityOf = ({ ready, underWay }) =>
  [ready && `${number(ready)} ready`, underWay && `${number(underWay)} under way`]
    .filter(Boolean)
    .join(" · ");

/** Who has a task, how far an epic is, and whether it is stuck or stale. */
export function remarks(task) {
  const { assignees, childProgress, notBefore, stale } = task;
  return [
    holder(task),
    assignees.length && `Assigned to ${listed(assignees)}`,
    childProgress.total && `Epic: ${doneOf(childProgress)}`,
    Date.parse(notBefore) > Date.now() && `Deferred: it may start ${relativeTime(notBefore)}`,
    isStuck(task) && `${STUCK_SIGN} Not handed out until you retry it`,
    stale && `${STALE_SIGN} Stale: what it builds on has changed`,
  ].filter(Boolean);
}

function holder(task) {
  const { state, claim, assignees } = task;
  const worker = task.worker !== NOBODY && task.worker;
  if (isHeld(task)) {
    const doing = claim.kind === "REVIEW" ? " is reviewing" : "";
    return `${CLAIMED_SIGN} ${claim.worker}${doing}, lease ends ${relativeTime(claim.expiresAt)}`;
  }
  if (state === "IN_REVIEW") return `Waiting for review${worker ? `, from ${worker}` : ""}`;
  if (state !== "IN_PROGRESS") return null;
  if (worker) return `Last held by ${worker}`;
  return !assignees.length && "Waiting for a worker";
}
