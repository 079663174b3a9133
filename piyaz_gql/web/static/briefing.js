// The chosen task's panel: its context at one depth, within one budget, and its edges.

import { byId, element, fill } from "./dom.js";
import { refLink, stateSign } from "./lists.js";
import { renderMarkdown } from "./markdown.js";
import { DEPTHS, go } from "./place.js";
import { STATES, counted, number, remarks } from "./words.js";

const COPIED_MS = 1500;

export class Briefing {
  #task;

  constructor(onBudgetChange) {
    const choices = DEPTHS.map((depth) =>
      element(
        "label",
        {},
        element("input", { type: "radio", name: "depth", value: depth }),
        sentenceCase(depth),
      ),
    );
    fill(byId("depths"), choices);
    byId("depths").addEventListener("change", ({ target }) =>
      go({ task: this.#task.ref, depth: target.value }),
    );
    byId("budget").addEventListener("change", onBudgetChange);
    byId("copy").addEventListener("click", () => this.#copy());
    byId("close").addEventListener("click", () => this.#close());
    addEventListener("keydown", ({ key, target }) => {
      if (key === "Escape" && this.#task && !(target === byId("search") && target.value))
        this.#close();
    });
  }

  get budget() {
    return Number(byId("budget").value);
  }

  show(task) {
    const before = this.#task;
    this.#task = task;
    byId("briefing").hidden = !task;
    if (!task) return;

    const { depth, markdown, omissions } = task.context;
    const reach = `${number(task.upstream.totalCount)} upstream · ${number(task.downstream.totalCount)} downstream`;
    fill(byId("task-name"), stateSign(task.state), `${task.ref} · ${STATES[task.state].name}`);
    fill(
      byId("task-remarks"),
      [reach, ...remarks(task)].map((line) => element("p", { class: "remark" }, line)),
    );
    byId("depths").querySelector(`[value=${depth}]`).checked = true;
    this.#showSize(new TextEncoder().encode(markdown).length);
    showList("omissions", omissions.length, omissions.map(omissionRow));
    showList("edges", task.edges.totalCount, edgeRows(task));
    if (markdown !== before?.context.markdown) fill(byId("context"), renderMarkdown(markdown));
    if (task.ref !== before?.ref || depth !== before.context.depth) byId("reading").scrollTop = 0;
    if (task.ref !== before?.ref) byId("task-name").scrollIntoView({ block: "nearest" });
  }

  #showSize(bytes) {
    byId("size").textContent = `${number(bytes)} of`;
    byId("size-meter").value = bytes / this.budget;
  }

  #close() {
    if (byId("briefing").contains(document.activeElement)) byId("graph").focus();
    go({ project: this.#task.project.identifier });
  }

  async #copy() {
    const { markdown } = this.#task.context;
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

function sentenceCase(name) {
  return name[0] + name.slice(1).toLowerCase().replaceAll("_", " ");
}

function showList(id, count, rows) {
  byId(id).hidden = !count;
  byId(id).querySelector(".count").textContent = number(count);
  fill(byId(id).querySelector("ul"), rows);
}

function omissionRow({ section, taskRef, what, count }) {
  const amount = count > 1 && ` (${number(count)})`;
  return element(
    "li",
    {},
    `${sentenceCase(section)}: ${what}`,
    amount,
    taskRef && ", in ",
    taskRef && refLink(taskRef),
  );
}

function edgeRows({ ref, edges }) {
  const rows = edges.nodes.map(({ edgeType, note, sourceTask, targetTask }) => {
    const isSource = sourceTask.ref === ref;
    const verb = edgeType === "RELATES_TO" ? "Relates to" : isSource ? "Depends on" : "Needed by";
    return element(
      "li",
      {},
      `${verb} `,
      refLink((isSource ? targetTask : sourceTask).ref),
      `: ${note}`,
    );
  });
  const unlisted = edges.totalCount - rows.length;
  return [...rows, unlisted > 0 && element("li", {}, `${counted(unlisted, "more edge")}.`)].filter(
    Boolean,
  );
}
