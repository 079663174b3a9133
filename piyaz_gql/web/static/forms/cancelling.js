// @ts-check
// What a person is told before they cancel a task.

import { fetchStanding } from "../data/queries.js";
import { counted } from "../words.js";

/** Stops the form's write until the reader has seen what else the cancellation does. */
export async function confirmCancelling(form, ref) {
  const { openDescendants, landedAt } = (await fetchStanding(ref)) ?? {};
  const consequences = [
    openDescendants &&
      `Cancelling ${ref} also cancels the ${counted(openDescendants, "open task")} in it.`,
    landedAt && `The code of ${ref} has landed, and stays. To take it out, use Revert.`,
  ].filter(Boolean);
  if (consequences.length) form.confirm(consequences.join(" "), `Cancel ${ref}`);
}
