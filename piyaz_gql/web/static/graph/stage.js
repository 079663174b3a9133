// The graph with its controls: decides what is drawn, folded and lit.

import { byId } from "../dom.js";
import { currentPlace, go } from "../place.js";
import { asked, refusedRing, wrote } from "../signals.js";
import { showEpics, showLegend, showScope } from "./captions.js";
import { Folds, ancestry, fold } from "./folding.js";
import { impliedEdges, withoutFinished } from "./topology.js";
import { GraphView } from "./view.js";

const MOST_TASKS_UNFOLDED = 50;
const NO_RING = { refs: [] };

export class Stage {
  #view;
  #folds = new Folds();
  #ring = NO_RING;
  #drawn = { tasks: [] };
  #foldable = [];
  #toggled;
  #revealed;
  #foldings = 0;

  constructor() {
    const onToggle = (ref) => this.#toggle(ref);
    this.#view = new GraphView(byId("graph"), { onChoose: (task) => go({ task }), onToggle });
    byId("epics").addEventListener(
      "click",
      ({ target }) => target.matches("button") && onToggle(target.value),
    );
    byId("fold-all").addEventListener("click", () => this.#foldAll(true));
    byId("unfold-all").addEventListener("click", () => this.#foldAll(false));
    byId("hide-finished").addEventListener("change", () => asked.send());
    byId("show-path").addEventListener("change", ({ target }) =>
      go(target.checked && currentPlace().view !== "graph" ? { view: "tasks" } : {}),
    );
    refusedRing.listen((ring) => {
      this.#ring = { ...ring, task: currentPlace().task };
      go(byId("graph").checkVisibility() ? {} : { view: "graph" });
    });
    wrote.listen(() => (this.#ring = NO_RING));
    showLegend();
  }

  restyle() {
    this.#view.restyle();
  }

  /** What the graph for this place must hold. */
  wishes(place) {
    if (place.task !== this.#ring.task) this.#ring = NO_RING;
    return {
      withPath: byId("show-path").checked,
      ring: this.#ring.refs,
      unfolded: this.#folds.unfolded,
    };
  }

  show(snapshot) {
    const { board, task, start, path, part } = snapshot;
    const { kind, centre } = part;
    const [chosen, ring] = [task?.ref, this.#ring.refs];
    const hidesFinished = byId("hide-finished").checked;
    const graph = hidesFinished
      ? withoutFinished(part.graph, [chosen, centre, ...ring])
      : part.graph;
    const opensFolded =
      kind === "outline" || (kind === "whole" && board.progress.total > MOST_TASKS_UNFOLDED);
    this.#reveal(graph, [chosen, ...ring], kind);

    const parents = new Set(kind === "path" ? [] : graph.tasks.map((one) => one.parent));
    const canFold = (ref) => kind === "outline" || parents.has(ref);
    const drawn = fold(graph, (ref) => canFold(ref) && this.#folds.isFolded(ref, opensFolded));
    const implied = impliedEdges(drawn);
    const epics = drawn.tasks.filter((one) => one.childProgress.total && canFold(one.ref));
    if (this.#ring.isEdge) drawn.edges.push(...refusedEdge(ring, drawn));
    this.#drawn = drawn;
    this.#foldable = graph.tasks.filter((one) => one.childProgress.total).map((one) => one.ref);

    byId("fold-all").hidden = !epics.some((epic) => epic.isOpen);
    byId("unfold-all").hidden = kind === "outline" || epics.every((epic) => epic.isOpen);
    showEpics(epics, chosen);
    showScope(snapshot, drawn, { implied, ring });
    this.#view.show(graph, drawn, {
      implied,
      canFold,
      toggled: this.#toggled,
      scene: [board.id, kind, centre, hidesFinished, this.#foldings].join(),
      start: centre ?? start,
      isMostlyEpics: 2 * epics.length >= drawn.tasks.length,
      chosen,
      path,
      ring,
    });
    if (
      drawn.tasks.some(
        ({ ref, isOpen }) => ref === this.#toggled && isOpen !== this.#folds.isFolded(ref),
      )
    )
      this.#toggled = null;
  }

  /** Unfolds the epics around newly chosen tasks. The reader may fold them again. */
  #reveal(graph, refs, kind) {
    if (refs.join() === this.#revealed) return;
    this.#revealed = refs.join();
    const shut = refs.flatMap(ancestry(graph)).filter((ref) => this.#folds.isFolded(ref, true));
    this.#folds.set(shut, false);
    if (shut.length && kind === "outline") queueMicrotask(() => asked.send()); // for their other children
  }

  #toggle(ref) {
    this.#folds.set([ref], this.#drawn.tasks.find((task) => task.ref === ref).isOpen);
    this.#toggled = ref;
    asked.send();
  }

  #foldAll(isFolded) {
    this.#folds.set(this.#foldable, isFolded);
    this.#foldings++;
    byId("graph").focus(); // the button is about to be hidden
    asked.send();
  }
}

/** A ring runs from the refused edge's source, by way of its target, back to the source. */
function refusedEdge([source, target], { tasks, drawnAt }) {
  const [from, to] = [drawnAt(target), drawnAt(source)];
  const edge = { id: "refused", from, to, isDependency: true, isRefused: true };
  const words = {
    statement: `${source} cannot depend on ${target}`,
    note: "That would close a ring.",
  };
  const isDrawn = from !== to && [from, to].every((end) => tasks.some(({ ref }) => ref === end));
  return isDrawn ? [{ ...edge, ...words, members: [edge] }] : [];
}
