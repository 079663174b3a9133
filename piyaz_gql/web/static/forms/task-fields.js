// The fields of a task that a person can set: how each is shown, and how it becomes an update.

import { sentenceCase } from "../words.js";
import { linesOf, refFor, refInput, select, textArea, textInput } from "./controls.js";
import { Field } from "./field.js";
import { mergeLines, mergeRows } from "./merging.js";
import { Rows } from "./rows.js";

const STATUSES = ["DRAFT", "PLANNED", "IN_PROGRESS", "IN_REVIEW", "DONE", "CANCELLED"];
const PRIORITIES = ["URGENT", "CORE", "NORMAL", "BACKLOG"];

export function taskFields(project) {
  const choice = { isNarrow: true, describe: sentenceCase };
  return [
    plain("Title", "title", textInput({ required: "" })),
    { ...plain("Status", "status", select(STATUSES)), ...choice },
    { ...plain("Priority", "priority", select(PRIORITIES)), ...choice },
    {
      name: "Parent",
      control: refInput(project),
      isNarrow: true,
      read: (task) => task.parent?.ref ?? "",
      changes: async (typed) => ({ parentId: (await refFor(project, typed)) || null }),
    },
    plain("Description", "description", textArea({ rows: 3 })),
    {
      ...plain("Plan", "implementationPlan", textArea()),
      changes: (text) => ({ implementationPlan: text || null }),
    },
    {
      name: "Acceptance criteria",
      control: new Rows({ noun: "criterion", hasChecks: true }),
      read: (task) => rowsOf(task.acceptanceCriteria),
      merge: mergeRows,
      describe: (items) =>
        items.map(({ text, checked }) => `${checked ? "☑" : "☐"} ${text}`).join("\n"),
      changes: criteriaChanges,
    },
    {
      name: "Decisions",
      control: new Rows({ noun: "decision", asksWhy: true }),
      read: (task) => rowsOf(task.decisions),
      merge: mergeRows,
      describe: (items) => items.map(({ text }) => text).join("\n"),
      changes: decisionChanges,
    },
    lines("Files", "files"),
    { ...lines("Tags", "tags"), isNarrow: true },
    { ...lines("Assignees", "assignees"), isNarrow: true },
  ].map((definition) => new Field(definition));
}

/** The parts of a TaskUpdateInput that the fields ask for. */
export async function changesOf(fields) {
  const entries = (await Promise.all(fields.map((field) => field.changes))).flatMap(Object.entries);
  return Object.fromEntries(entries.filter(([, value]) => !Array.isArray(value) || value.length));
}

/** With line breaks as a text area gives them back, so that an untouched row compares equal. */
function rowsOf(items) {
  const asTyped = (text) => text?.replace(/\r\n?/g, "\n");
  return items.map((item) => ({
    ...item,
    text: asTyped(item.text),
    replaces: asTyped(item.replaces),
  }));
}

function plain(name, key, control) {
  return { name, control, read: (task) => task[key] ?? "", changes: (value) => ({ [key]: value }) };
}

function lines(name, key) {
  const missingFrom = (other, text) =>
    linesOf(text).filter((line) => !linesOf(other).includes(line));
  return {
    name,
    control: textArea({ rows: 1, placeholder: "One on each line" }),
    read: (task) => task[key].join("\n"),
    merge: mergeLines,
    changes: (text, before) => ({
      [`add${name}`]: missingFrom(before, text),
      [`remove${name}`]: missingFrom(text, before),
    }),
  };
}

/** Only what the reader did is sent, so items that someone else has added meanwhile stay. */
function compare(rows, before) {
  const items = rows.filter(({ text }) => text.trim());
  const earlier = new Map(before.map((item) => [item.id, item]));
  return {
    added: items.filter(({ id }) => !id).map(({ text }) => text),
    removed: before.map(({ id }) => id).filter((id) => !items.some((item) => item.id === id)),
    changedIn: (key) => items.filter((item) => item.id && item[key] !== earlier.get(item.id)[key]),
  };
}

function criteriaChanges(rows, before) {
  const { added, removed, changedIn } = compare(rows, before);
  const turned = (to) =>
    changedIn("checked")
      .filter(({ checked }) => checked === to)
      .map(({ id }) => id);
  return {
    addCriteria: added,
    removeCriteria: removed,
    editCriteria: changedIn("text").map(({ id, text }) => ({ id, text })),
    checkCriteria: turned(true),
    uncheckCriteria: turned(false),
  };
}

function decisionChanges(rows, before) {
  const { added, removed, changedIn } = compare(rows, before);
  return {
    addDecisions: added,
    removeDecisions: removed,
    supersedeDecisions: changedIn("text").map(({ id, text, reason }) => ({ id, text, reason })),
  };
}
