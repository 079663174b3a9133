// @ts-check
// Merges the reader's edit of a field with someone else's edit of the same field.
// Each function takes `{ before, mine, theirs }`, and `keepsMine` settles what clashes.

import { linesOf } from "./controls.js";

export const mergeWhole = ({ mine, theirs }, keepsMine) => (keepsMine ? mine : theirs);

/** Lines are only added and removed, so they never clash. */
export function mergeLines({ before, mine, theirs }) {
  const [had, kept] = [linesOf(before), linesOf(mine)];
  const lines = [
    ...linesOf(theirs).filter((line) => kept.includes(line) || !had.includes(line)),
    ...kept.filter((line) => !had.includes(line)),
  ];
  return [...new Set(lines)].join("\n");
}

/** A row clashes when one of the two rewords it, and the other rewords or removes it. */
export function mergeRows({ before, mine, theirs }, keepsMine) {
  const withId = (rows, id) => rows.find((row) => row.id === id);
  // Rewording a decision gives it a new id.
  const originOf = ({ id, replaces }) =>
    withId(before, id) ?? before.find((old) => old.text === replaces && !withId(theirs, old.id));

  const stored = theirs.flatMap((row) => {
    const old = originOf(row);
    if (!old) return [row];
    const own = withId(mine, old.id);
    const yields = row.text !== old.text && !keepsMine;
    if (!own) return yields ? [row] : [];
    const checked = own.checked === Boolean(old.checked) ? row.checked : own.checked;
    const takesMine = own.text !== old.text && own.text !== row.text && !yields;
    const wording = takesMine && { text: own.text, reason: own.reason, stored: row.text };
    return [{ ...row, ...wording, checked }];
  });
  const survivors = new Set(theirs.map((row) => originOf(row)?.id));
  const isRescued = ({ id, text }) =>
    keepsMine && !survivors.has(id) && text !== withId(before, id).text;
  const added = mine
    .filter((row) => (!row.id || isRescued(row)) && !stored.some(({ text }) => text === row.text))
    .map(({ text }) => ({ text }));
  return [...stored, ...added];
}
