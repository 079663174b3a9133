// The tabs beside the graph. Only the one in sight is loaded.

import { byId } from "../dom.js";
import { aimTabs, showTab } from "../parts.js";
import { Agents } from "../runs/run-list.js";
import { number } from "../words.js";
import { Activity } from "./activity.js";
import { Attention } from "./attention.js";
import { TaskLists } from "./task-lists.js";
import { noteVisit } from "./visits.js";

export class Sidebar {
  #panes = {
    attention: new Attention(),
    agents: new Agents(),
    tasks: new TaskLists(),
    activity: new Activity(),
  };

  expect(place) {
    const { view } = place;
    this.#panes.tasks.expect(place);
    aimTabs(byId("views"), "view");
    byId("workspace").dataset.view = view;
    showTab(byId("views"), view);
    // The graph is a tab only in a narrow window. A wide one has room for the lists beside it.
    if (view === "graph") byId("tasks").hidden = false;
  }

  show(snapshot, { view }) {
    noteVisit(snapshot.board.id);
    const { totalCount } = snapshot.board.attention;
    byId("attention-count").textContent = number(totalCount);
    byId("attention-count").classList.toggle("urgent", totalCount > 0);
    return (this.#panes[view] ?? this.#panes.tasks).show(snapshot);
  }
}
