// One of the API's lists, a page at a time.

import { element } from "./dom.js";
import { button } from "./parts.js";
import { asked } from "./signals.js";
import { number } from "./words.js";

export class PagedList {
  list = element("ul");
  #range = element("span");
  #previous = button("Previous", () => this.#turn(this.#trail.slice(0, -1)));
  #next = button("Next", () => this.#turn([...this.#trail, this.#onward]));
  #pager = element("div", { class: "pager", hidden: "" }, this.#range, this.#previous, this.#next);
  #container;
  #fetchPage;
  #question;
  #trail = []; // for each page turned, its cursor and how many items lie before it
  #onward;
  #isTurning = false;
  #loaded = {};
  #latestLoad = 0;

  /** `fetchPage(question, after)` gives a page. `container` may hold a `.count` to keep current. */
  constructor(container, fetchPage) {
    this.#container = container;
    this.#fetchPage = fetchPage;
    container.append(this.list, this.#pager);
  }

  /**
   * The items of the reader's page, or null if a later call has overtaken this one. A page is
   * fetched once for each `board`, and another `question` starts from the first page.
   */
  async load(board, question) {
    const thisLoad = ++this.#latestLoad;
    if (JSON.stringify(question) !== this.#question) this.#trail = [];
    this.#question = JSON.stringify(question);
    const { after, before } = this.#trail.at(-1) ?? { before: 0 };
    const key = `${this.#question} ${after}`;
    const isKnown = this.#loaded.board === board && this.#loaded.key === key;
    const page = isKnown ? this.#loaded.page : await this.#fetchPage(question, after);
    if (thisLoad !== this.#latestLoad || !page) return null;
    if (!page.nodes.length && this.#trail.pop()) return this.load(board, question);
    if (key !== this.#loaded.key) this.#showTop();
    this.#loaded = { board, key, page };
    this.#showPager(page, before);
    return page.nodes;
  }

  /** A list scrolls by itself, or with its pane, as it does on a phone. */
  #showTop() {
    this.list.scrollTop = 0;
    const paneTop = this.#container.closest(".scroller").getBoundingClientRect().top;
    if (this.#isTurning && this.#container.getBoundingClientRect().top < paneTop)
      this.#container.scrollIntoView();
    this.#isTurning = false;
  }

  #showPager({ nodes, totalCount, pageInfo }, before) {
    const last = pageInfo.hasNextPage ? before + nodes.length : totalCount;
    const hadFocus = this.#pager.contains(document.activeElement);
    this.#onward = { after: pageInfo.endCursor, before: last };
    this.#container.querySelector(".count")?.replaceChildren(number(totalCount));
    this.#range.textContent = `${number(last - nodes.length + 1)}–${number(last)} of ${number(totalCount)}`;
    this.#previous.disabled = !before;
    this.#next.disabled = !pageInfo.hasNextPage;
    this.#pager.hidden = !before && !pageInfo.hasNextPage;
    if (hadFocus && document.activeElement.disabled !== false)
      this.#pager.querySelector(":enabled")?.focus({ preventScroll: true });
  }

  #turn(trail) {
    this.#trail = [...new Set(trail)]; // a second click on Next, before its page has come, is the same
    this.#isTurning = true;
    asked.send();
  }
}
