// "Tasks": the critical path, then what is under way, ready and blocked, or what a search finds.

import { fetchBlocked, fetchFound, fetchReady, fetchUnderWay } from "../data/queries.js";
import { byId, element, fill } from "../dom.js";
import { PagedList } from "../paged-list.js";
import { taskRow } from "../parts.js";
import { go } from "../place.js";
import { number } from "../words.js";
import { Search } from "./search.js";

export class TaskLists {
  #search = new Search();
  #found = new PagedList(byId("found"), fetchFound);
  #standing = [
    new PagedList(byId("under-way"), fetchUnderWay),
    new PagedList(byId("ready"), fetchReady),
    new PagedList(byId("blocked"), fetchBlocked),
  ];
  #lastRead;

  expect(place) {
    this.#search.expect(place);
  }

  async show({ board, task }) {
    this.#lastRead = task?.ref ?? this.#lastRead;
    const showPage = async (pages, question) => {
      const tasks = await pages.load(board, { id: board.id, ...question });
      if (tasks) showRows(pages.list, tasks, task?.ref);
      return tasks;
    };
    const { filter } = this.#search;
    showPath(board.criticalPath?.tasks, task?.ref);
    if (filter) {
      const found = await showPage(this.#found, { filter });
      if (!found) return;
      this.#openWantedMatch(found.map(({ ref }) => ref));
    } else {
      const lists = await Promise.all(this.#standing.map((pages) => showPage(pages)));
      if (lists.includes(null)) return;
    }
    const isFiltered = Boolean(this.#search.filter);
    byId("found").hidden = !isFiltered;
    byId("board").hidden = isFiltered;
  }

  #openWantedMatch(refs) {
    const wanted = this.#search.takeWantedMatch();
    const isRead = wanted === "last read" && refs.includes(this.#lastRead);
    if (wanted && refs.length) go({ task: isRead ? this.#lastRead : refs[0] });
  }
}

function showPath(tasks, chosen) {
  const wasHidden = byId("path").hidden;
  byId("path").hidden = !tasks;
  if (!tasks) return;
  if (wasHidden) byId("tasks").scrollTop = 0;
  const { nodes, totalCount } = tasks;
  const count =
    nodes.length < totalCount ? `first ${nodes.length} of ${number(totalCount)}` : totalCount;
  byId("path").querySelector(".count").textContent = count;
  showRows(byId("path").querySelector("ul"), nodes, chosen);
}

function showRows(list, tasks, chosen) {
  fill(
    list,
    tasks.map((task) => taskRow(task, chosen)),
    !tasks.length && element("li", { class: "remark" }, "None."),
  );
}
