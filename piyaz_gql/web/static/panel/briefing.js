// The chosen task's context, at one depth and within one budget.

import { byId, element, fill } from "../dom.js";
import { renderMarkdown } from "../markdown.js";
import { refLink } from "../parts.js";
import { DEPTHS, go } from "../place.js";
import { number, sentenceCase } from "../words.js";

const BUDGETS = [4000, 8000, 16_000, 32_000, 128_000];
const COPIED_MS = 1500;

export class Briefing {
  #shown = {};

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

  show({ ref, context: { markdown, omissions } }, { depth, budget }) {
    const before = this.#shown;
    this.#shown = { ref, depth, markdown };
    const bytes = new TextEncoder().encode(markdown).length;
    byId("size").textContent = `${number(bytes)} of`;
    byId("size-meter").value = bytes / budget;
    byId("omissions").hidden = !omissions.length;
    byId("omissions").querySelector(".count").textContent = number(omissions.length);
    fill(byId("omissions").querySelector("ul"), omissions.map(omissionRow));
    if (markdown !== before.markdown) fill(byId("context"), renderMarkdown(markdown));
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
