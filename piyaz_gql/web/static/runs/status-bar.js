// @ts-check
// The line under the header: what the runners are doing, what is spent, landed and shipped.

import { byId, element, fill } from "../dom.js";
import { linkTo } from "../place.js";
import { counted, number, relativeTime } from "../words.js";
import { fetchRunners } from "./queries.js";
import { keepCurrent } from "./watch.js";
import { costOf, tokensOf } from "./words.js";

const DAY_MS = 86_400_000;

export class StatusBar {
  #board;
  #latestLoad = 0;

  constructor() {
    keepCurrent(byId("project-bar"), () => this.show(this.#board));
  }

  async show(board) {
    this.#board = board;
    const thisLoad = ++this.#latestLoad;
    const project = board && (await fetchRunners(board.id));
    if (thisLoad !== this.#latestLoad || !project) return;
    const { runners, running, runs, usage } = project;
    const [landed, shipped] = [board.landed.totalCount, board.shipped.totalCount];
    const fact = (id, text, title = undefined) => element("span", { id, title }, text);
    const shown = runners.filter((runner, place) => place === 0 || matters(runner));
    byId("agents-count").textContent = running.totalCount ? number(running.totalCount) : "";
    fill(
      byId("status-bar"),
      shown.map((runner) => runnerLine(runner, shown.length > 1)),
      running.totalCount > 0 &&
        element("a", { href: linkTo({ view: "agents" }) }, `${number(running.totalCount)} running`),
      runs.totalCount > 0 && fact("spent", spending(usage), tokensOf(usage) || undefined),
      landed > 0 && fact("landed", `${counted(landed, "task")} landed, not yet shipped`),
      shipped > 0 && fact("shipped", `${number(shipped)} shipped`),
    );
  }
}

function matters({ state, lastSeenAt }) {
  return state !== "STOPPED" && Date.now() - Date.parse(lastSeenAt) < DAY_MS;
}

function spending(usage) {
  return usage.costUsd === null ? "Cost unknown" : `Spent ${costOf(usage)}`;
}

function runnerLine({ name, state, reason, pausedUntil, lastSeenAt }, isNamed) {
  const standing = {
    WORKING: "is working",
    PAUSED: `is paused${pausedUntil ? ` until ${clockTime(pausedUntil)}` : ""}`,
    STOPPED: `stopped ${relativeTime(lastSeenAt)}`,
    SILENT: `has been silent since ${clockTime(lastSeenAt)}`,
  }[state];
  const why = state === "SILENT" ? "it may have been killed, or lost its connection" : reason;
  return element(
    "span",
    { class: `runner ${state}`, title: name },
    element("strong", {}, `${isNamed ? name : "The runner"} ${standing}`),
    why && `: ${why}`,
  );
}

function clockTime(instant) {
  const time = new Date(instant);
  const isToday = time.toDateString() === new Date().toDateString();
  return time.toLocaleString("en-GB", {
    timeStyle: "short",
    dateStyle: isToday ? undefined : "medium",
  });
}
