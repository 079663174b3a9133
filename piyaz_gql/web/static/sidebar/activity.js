// "Activity": the digest since the reader was last here, and the latest events.

import { fetchDigest, fetchEvents } from "../data/queries.js";
import { byId, element, fill } from "../dom.js";
import { renderDocument } from "../markdown.js";
import { PagedList } from "../paged-list.js";
import { remark } from "../parts.js";
import { linkTo } from "../place.js";
import { asked } from "../signals.js";
import { relativeTime } from "../words.js";
import { sentenceFor } from "./events.js";
import { lastVisit } from "./visits.js";

const HOUR_MS = 3_600_000;

export class Activity {
  #events = new PagedList(byId("events"), fetchEvents);
  #digestOf = {};

  constructor() {
    byId("since").addEventListener("change", () => asked.send());
  }

  show({ board }) {
    return Promise.all([this.#showDigest(board), this.#showEvents(board)]);
  }

  async #showDigest(board) {
    const visit = lastVisit(board.id);
    const [option] = byId("since").options;
    option.textContent = visit
      ? `Your last visit, ${relativeTime(visit)}`
      : "A day ago: this is your first visit";
    const choice = byId("since").value;
    if (this.#digestOf.board === board && this.#digestOf.choice === choice) return;

    const since =
      choice === "visit" ? (visit ?? Date.now() - 24 * HOUR_MS) : Date.now() - choice * HOUR_MS;
    const wanted = (this.#digestOf = {});
    const digest = await fetchDigest(board.id, new Date(since).toISOString());
    if (this.#digestOf !== wanted) return;
    this.#digestOf = { board, choice };
    fill(byId("digest"), renderDocument(digest ?? "", board));
  }

  async #showEvents(board) {
    const events = await this.#events.load(board, { id: board.id });
    if (events) fill(this.#events.list, events.map(eventRow));
  }
}

function eventRow(event) {
  const { at, actor, worker, type, taskRef } = event;
  const text = element("span", { class: "title" }, sentenceFor(event));
  return element(
    "li",
    {},
    taskRef && type !== "TASK_DELETED"
      ? element("a", { href: linkTo({ task: taskRef }) }, text)
      : text,
    remark([relativeTime(at), worker ?? actor].filter(Boolean).join(" · ")),
  );
}
