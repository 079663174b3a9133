// @ts-check
// A run's log. It only grows, so the reader keeps their scroll and selection.

import { element } from "../dom.js";
import { fetchLog } from "./queries.js";
import { ignoreOutage } from "./watch.js";

const MOST_CHARACTERS = 512 * 1024;
const NEAR_THE_END_PX = 24;

export class Log {
  element;
  #text = element("pre", { class: "log", tabindex: 0, role: "log", "aria-live": "off" });
  #run;
  #end = null;
  #isLoading = false;

  constructor() {
    const toggle = () => this.#catchUp().catch(ignoreOutage);
    this.element = element("details", { toggle }, element("summary", {}, "Log"), this.#text);
  }

  show(run) {
    this.#run = run;
    this.element.hidden = !run.logEnd || run.areTextsDropped;
    return this.#catchUp();
  }

  async #catchUp() {
    if (!this.element.open || this.#isLoading || this.#end >= this.#run.logEnd) return;
    this.#isLoading = true;
    const fetched = await fetchLog(this.#run.id, this.#end).finally(() => {
      this.#isLoading = false;
    });
    if (!fetched) return;
    this.#end = fetched.logEnd;
    this.#append(fetched.log ?? "");
  }

  #append(more) {
    const text = this.#text;
    const selection = getSelection();
    const isSelected = !selection.isCollapsed && selection.containsNode(text, true);
    const isAtEnd = text.scrollHeight - text.scrollTop - text.clientHeight < NEAR_THE_END_PX;
    text.append(more);
    if (isSelected || !isAtEnd) return;
    // Only a reader who is following can lose the start unnoticed.
    while (text.childNodes.length > 1 && text.textContent.length > MOST_CHARACTERS)
      text.firstChild.remove();
    text.scrollTop = text.scrollHeight;
  }
}
