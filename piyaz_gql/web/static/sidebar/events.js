// Puts an event as a sentence. Its stored summary quotes nothing that a user wrote.

import { element } from "../dom.js";
import { number, shortCommit } from "../words.js";

const LONGEST_QUOTE = 120;

const quoted = (text) => {
  const letters = [...text.trim().replace(/\s+/g, " ")];
  return `“${letters.slice(0, LONGEST_QUOTE).join("")}${letters.length > LONGEST_QUOTE ? "…" : ""}”`;
};
const plainly = (name) =>
  name
    .replace(/[a-z](?=[A-Z])/g, "$& ")
    .replaceAll("_", " ")
    .toLowerCase();

const UPDATES = {
  status: (ref, before, after) => `${ref} went from ${plainly(before)} to ${plainly(after)}.`,
  priority: (ref, before, after) => `${ref} now has ${plainly(after)} priority.`,
  title: (ref, before, after) => `${ref} was renamed ${quoted(after)}.`,
  parentId: (ref, before, after) =>
    after ? `${ref} moved into ${after}.` : `${ref} moved out of ${before}.`,
  checkCriteria: (ref, before, after) => `${ref} met the criterion ${quoted(after)}.`,
  uncheckCriteria: (ref, before, after) => `${ref} no longer meets the criterion ${quoted(after)}.`,
  editCriteria: (ref, before, after) => `A criterion of ${ref} now reads ${quoted(after)}.`,
  supersedeDecisions: (ref, before, after) =>
    `A decision of ${ref} was replaced by ${quoted(after)}.`,
  appendExecutionRecord: (ref, before, after) => `The record of ${ref} gained ${quoted(after)}.`,
  review: (ref, verdict, note) =>
    `${ref} was ${verdict === "APPROVE" ? "approved" : "sent back"}${note ? `: ${quoted(note)}` : ""}.`,
  commit: (ref, before, after, field) => anyUpdate(ref, before, after && shortCommit(after), field),
  landedCommit: (ref, before, after) => `${ref} landed as ${shortCommit(after)}.`,
  message: (ref, before, after) => `${ref} was told ${quoted(after)}.`,
  redo: (ref, before, after) => `${ref} is to be redone: ${quoted(after)}.`,
  unmetCriteria: (ref, before, after) => `${ref} left a criterion unmet: ${quoted(after)}.`,
};
// Their values mean nothing to a person, and their summaries say it all.
const SUMMED_UP = ["attention", "due", "notBefore", "resetAttempts", "shippedAt"];
const NAMES = { prUrl: "pull request", implementationPlan: "plan", executionRecord: "record" };

export function sentenceFor(event) {
  const { type, taskRef, field, summary, before, after } = event;
  if (type === "TASK_UPDATED" && field && !SUMMED_UP.includes(field))
    return (UPDATES[field] ?? anyUpdate)(taskRef, before, after, field);
  if (type === "TASK_CREATED") return `Added ${taskRef}, ${quoted(after)}.`;
  if (type === "TASK_DELETED") return `Deleted ${taskRef}, ${quoted(before)}.`;
  if (type === "CLAIM_ACQUIRED") return `${summary.replace(/^Claimed/, () => `${after} claimed`)}.`;
  if (type === "CLAIM_ENDED") return `${summary.replace(/(?<=is now )[A-Z_]+$/, plainly)}.`;
  return summary.replace(/\.?$/, ".");
}

/** A page of a task's `contextChanges`. */
export function changeList({ nodes, totalCount }) {
  const unlisted = totalCount - nodes.length;
  const lines = [...nodes.map(sentenceFor), unlisted > 0 && `And ${number(unlisted)} more.`];
  return element(
    "ul",
    { class: "changes" },
    lines.map((line) => line && element("li", {}, line)),
  );
}

function anyUpdate(ref, before, after, field) {
  const [, verb, list] = field.match(/^(add|remove)([A-Z]\w+)$/) ?? [];
  const item = list && (list === "Criteria" ? "criterion" : plainly(list).slice(0, -1));
  if (verb === "add") return `${ref} gained the ${item} ${quoted(after)}.`;
  if (verb === "remove") return `${ref} lost the ${item} ${quoted(before)}.`;
  const name = NAMES[field] ?? plainly(field);
  return after
    ? `The ${name} of ${ref} is now ${quoted(after)}.`
    : `The ${name} of ${ref} was cleared.`;
}
