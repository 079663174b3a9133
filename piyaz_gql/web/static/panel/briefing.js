// The chosen task's context, at one depth and within one budget.

import { fetchChildren } from "../data/queries.js";
import { arrange, byId, element, fill } from "../dom.js";
import { AnswerForm } from "../forms/answer.js";
import { Drafts } from "../forms/drafts.js";
import { renderDocument } from "../markdown.js";
import { PagedList } from "../paged-list.js";
import { refLink, reviewLink, taskLink } from "../parts.js";
import { DEPTHS, go } from "../place.js";
import { changeList } from "../sidebar/events.js";
import { number, sentenceCase } from "../words.js";

const BUDGETS = [4000, 8000, 16_000, 32_000, 128_000];
const COPIED_MS = 1500;

export class Briefing {
  #shown = {};
  #children = new PagedList(byId("children"), fetchChildren);
  #answers = new Drafts();

  constructor() {
    const choice = (depth) =>
      element(
        "label",
        {},
        element("input", { type: "radio", name: "depth", value: depth }),
        sentenceCase(depth),
      );
    fill(byId("depths"), DEPTHS.map(choice));
    byId("depths").addEventListener("change", ({ target }) => go({ depth: target.value }));
    byId("budget").addEventListener("change", ({ target }) => go({ budget: target.value }));
    byId("copy").addEventListener("click", () => this.#copy());
  }

  /** The controls follow the address at once. Copy waits for the text that they describe. */
  expect({ depth, budget }, isLoaded) {
    const budgets = [...new Set([...BUDGETS, budget])].sort((one, other) => one - other);
    fill(
      byId("budget"),
      budgets.map((value) => element("option", { value }, `${number(value)} bytes`)),
    );
    byId("budget").value = budget;
    byId("depths").querySelector(`[value=${depth}]`).checked = true;
    byId("copy").disabled = !isLoaded;
    if (!isLoaded) byId("copy").textContent = "Copy";
  }

  show({ task, board, session }, place) {
    this.#showDocument(task, board, place);
    byId("changes").hidden = !task.stale;
    fill(byId("changes").querySelector("div"), changeList(task.contextChanges));
    this.#showNextStep(task, session.mayWrite);
    return this.#showChildren(task, board);
  }

  /** An answer that has been begun stays, even if the question has moved on. */
  #showNextStep(task, mayWrite) {
    const { ref, kind, state } = task;
    if (kind !== "QUESTION")
      return fill(byId("next-step"), state === "IN_REVIEW" && reviewLink(task));
    const form = this.#answers.one(ref, () => new AnswerForm(ref));
    form.show(task);
    const isOffered = mayWrite && (state === "WAITING" || state === "DONE" || form.isDirty);
    arrange(byId("next-step"), isOffered ? [form.element] : []);
  }

  async #showChildren({ ref, childProgress }, board) {
    byId("children").hidden = !childProgress.total;
    const children = childProgress.total && (await this.#children.load(board, { id: ref }));
    const row = (child) => element("li", {}, taskLink(child));
    if (children) fill(this.#children.list, children.map(row));
  }

  #showDocument({ ref, context: { markdown, omissions } }, board, { depth, budget }) {
    const before = this.#shown;
    this.#shown = { ref, depth, markdown };
    const bytes = new TextEncoder().encode(markdown).length;
    byId("size").textContent = `${number(bytes)} of`;
    byId("size-meter").value = bytes / budget;
    byId("omissions").hidden = !omissions.length;
    byId("omissions").querySelector(".count").textContent = number(omissions.length);
    fill(byId("omissions").querySelector("ul"), omissions.map(omissionRow));
    if (markdown !== before.markdown) fill(byId("context"), renderDocument(markdown, board));
    if (ref !== before.ref || depth !== before.depth) byId("reading").scrollTop = 0;
  }

  async #copy() {
    const { markdown } = this.#shown;
    const isCopied = await navigator.clipboard?.writeText(markdown).then(
      () => true,
      () => false,
    );
    byId("copy").textContent =
      isCopied || copyWithoutClipboardApi(markdown) ? "Copied" : "Not copied";
    setTimeout(() => (byId("copy").textContent = "Copy"), COPIED_MS);
  }
}

/** Browsers offer the clipboard API only on HTTPS and loopback. */
function copyWithoutClipboardApi(text) {
  const supply = (event) => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", supply);
  const isCopied = document.execCommand("copy");
  document.removeEventListener("copy", supply);
  return isCopied;
}

function omissionRow({ section, taskRef, what, count }) {
  const amount = count > 1 && ` (${number(count)})`;
  return element(
    "li",
    {},
    `${sentenceCase(section)}: ${what}`,
    amount,
    taskRef && [", in ", refLink({ ref: taskRef })],
  );
}
