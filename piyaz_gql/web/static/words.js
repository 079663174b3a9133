// How states, counts and times are put to the reader.

export const STATES = {
  DRAFT: { sign: "◌", name: "Draft" },
  PLANNABLE: { sign: "○", name: "Plannable" },
  BLOCKED: { sign: "■", name: "Blocked" },
  READY: { sign: "►", name: "Ready" },
  IN_PROGRESS: { sign: "◐", name: "In progress" },
  IN_REVIEW: { sign: "◆", name: "In review" },
  DONE: { sign: "✓", name: "Done" },
  CANCELLED: { sign: "✕", name: "Cancelled" },
};
export const CLAIMED_SIGN = "⚑";
export const STALE_SIGN = "⚠\uFE0E"; // as text, not as an emoji

const SECONDS_IN = { day: 86400, hour: 3600, minute: 60 };
const RELATIVE = new Intl.RelativeTimeFormat("en");

export const number = (value) => value.toLocaleString("en");

export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

export function relativeTime(instant) {
  const seconds = (new Date(instant) - Date.now()) / 1000;
  for (const [unit, length] of Object.entries(SECONDS_IN)) {
    if (Math.abs(seconds) >= length) return RELATIVE.format(Math.round(seconds / length), unit);
  }
  return seconds > 5 ? "within a minute" : "just now";
}

/** Who holds a task, and whether it is stale. */
export function remarks({ state, claim, stale }) {
  const lines = [];
  if (claim) {
    const lease = `lease ${claim.expired ? "ran out" : "ends"} ${relativeTime(claim.expiresAt)}`;
    lines.push(`${CLAIMED_SIGN} ${claim.worker}, ${lease}`);
  } else if (state === "IN_PROGRESS") lines.push("Not claimed");
  else if (state === "IN_REVIEW") lines.push("Waiting for review");
  if (stale) lines.push(`${STALE_SIGN} Stale: what it builds on has changed`);
  return lines;
}
