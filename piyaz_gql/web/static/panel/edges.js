// The chosen task's edges, with their notes.

import { fetchEdges } from "../data/queries.js";
import { arrange, byId, element, fill } from "../dom.js";
import { Drafts } from "../forms/drafts.js";
import { NewEdge, RELATIONS, edgeRemoval } from "../forms/edge.js";
import { PagedList } from "../paged-list.js";
import { remark, taskLink } from "../parts.js";

export class Edges {
  #pages = new PagedList(byId("edge-list"), fetchEdges);
  #rows = new Drafts();
  #forms = new Drafts();
  #ref;

  async show({ board, task, session: { mayWrite } }) {
    if (task.ref !== this.#ref) {
      arrange(this.#pages.list, []);
      arrange(byId("removed-edges"), []);
    }
    this.#ref = task.ref;
    arrange(
      byId("new-edge"),
      mayWrite ? [this.#forms.one(task.ref, () => new NewEdge(task)).element] : [],
    );
    const edges = await this.#pages.load(board, { id: task.ref });
    if (!edges) return;
    const keyOf = ({ id, edgeType, targetTask }) =>
      [task.ref, id, edgeType, targetTask.state, mayWrite].join();
    const byKey = new Map(edges.map((edge) => [keyOf(edge), seenFrom(task.ref, edge)]));
    const rows = this.#rows.take([...byKey.keys()], (key) => newRow(byKey.get(key), mayWrite));
    [...byKey.values()].forEach(({ relation, other, note }, place) =>
      fill(
        rows[place].firstChild,
        element("p", { class: "reason" }, relation),
        taskLink(other),
        remark(note),
      ),
    );
    arrange(this.#pages.list, rows);
  }
}

function seenFrom(ref, edge) {
  const { edgeType, note, sourceTask, targetTask } = edge;
  const isSource = sourceTask.ref === ref;
  const relation = RELATIONS[edgeType === "DEPENDS_ON" && !isSource ? "NEEDED_BY" : edgeType];
  return { edge, note, relation, other: isSource ? targetTask : sourceTask };
}

function newRow({ edge, relation, other }, mayWrite) {
  const offerUndo = (form) => byId("removed-edges").append(form);
  const removal = mayWrite && edgeRemoval(edge, `${relation} ${other.ref}`, offerUndo);
  return element("li", {}, element("div"), removal);
}
