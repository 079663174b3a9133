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
const RELATIVE = new Intl.RelativeTimeFormat("en");
const LIST = new Intl.ListFormat("en-GB");

export const number = (value) => value.toLocaleString("en");

export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

export const listed = (items) => LIST.format(items);

export const sentenceCase = (name) => name[0] + name.slice(1).toLowerCase().replaceAll("_", " ");

export function relativeTime(instant) {
  const seconds = (new Date(instant) - Date.now()) / 1000;
  for (const [unit, length] of Object.entries(SECONDS_IN)) {
    if (Math.abs(seconds) >= length) return RELATIVE.format(Math.round(seconds / length), unit);
  }
  return seconds > 5 ? "within a minute" : "just now";
}

export const isHeld = ({ claim }) => Boolean(claim) && !claim.expired;

export const isStuck = (task) => task.outOfAttempts && !isHeld(task);

export const doneOf = ({ done, total, cancelled }) =>
  `${number(done)} of ${number(total - cancelled)} done`;

/** Who has a task, how far an epic is, and whether it is stuck or stale. */
export function remarks(task) {
  const { assignees, childProgress, stale } = task;
  return [
    holder(task),
    assignees.length && `Assigned to ${listed(assignees)}`,
    childProgress.total && `Epic: ${doneOf(childProgress)}`,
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
