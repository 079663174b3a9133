// Draws the graph, and lights the chosen task's lineage, the critical path and a refused ring.

import { isFinished } from "../words.js";
import { Camera } from "./camera.js";
import { countOutOfSight } from "./captions.js";
import { elementsOf, toggleOf } from "./elements.js";
import { Minimap } from "./minimap.js";
import { graphStyle, labels } from "./style.js";
import { startTooltip } from "./tooltip.js";
import { edgesAlong, lineage } from "./topology.js";

export class GraphView {
  #cy;
  #camera;
  #minimap;
  #shape;
  #last = {};
  #aimLater;

  constructor(container, { onChoose, onToggle }) {
    const options = { minZoom: 0.03, maxZoom: 2.5, autoungrabify: true, autounselectify: true };
    const cy = (this.#cy = cytoscape({ container, ...options, boxSelectionEnabled: false }));
    this.#camera = new Camera(cy);
    this.#minimap = new Minimap(cy);
    cy.on("tap", "node.task", ({ target }) => onChoose(target.id()));
    cy.on("tap", "node.toggle", ({ target }) => onToggle(target.data("epic")));
    cy.on("zoom", () => cy.elements().toggleClass("far", this.#camera.isFar));
    new ResizeObserver(() => this.#aimLater && this.#aim(this.#aimLater)).observe(container);
    startTooltip(cy);
    countOutOfSight(cy);
  }

  restyle() {
    this.#minimap.restyle();
    this.#cy.style(graphStyle());
  }

  /** `drawn` is `graph` with its epics folded. What is lit is worked out before folding. */
  show(graph, drawn, sight) {
    const { implied, canFold, toggled } = sight;
    const refs = new Set(drawn.tasks.map((task) => task.ref));
    const shape = JSON.stringify([
      drawn.tasks.map(({ ref, parent, childProgress: { done, total, cancelled } }) => [
        ref,
        parent,
        [done, total, cancelled],
        canFold(ref),
      ]),
      drawn.edges.map(({ id, from, to, isDependency }) => [id, from, to, isDependency]),
    ]);
    if (shape !== this.#shape) {
      const isAnchor = (node) =>
        refs.has(toggled) && canFold(toggled)
          ? node.id() === toggleOf(toggled)
          : refs.has(node.id());
      this.#camera.holdingStill(isAnchor, () => {
        this.#cy.elements().remove();
        this.#cy.add(elementsOf(drawn, implied, canFold));
      });
      this.#shape = shape;
    }
    this.#cy.batch(() => this.#paint(graph, drawn, sight));
    this.#aim({ ...sight, drawnAt: drawn.drawnAt });
  }

  /** The camera starts afresh, near `start`, when `scene` changes; otherwise it keeps its place. */
  #aim(sight) {
    const cy = this.#cy;
    this.#aimLater = cy.container().offsetWidth ? null : sight; // a phone shows the graph or a list
    if (this.#aimLater) return;
    const { scene, start, chosen, toggled, path, ring, drawnAt } = sight;
    const nodeOf = (ref) => cy.getElementById(drawnAt(ref));
    const last = this.#last;
    this.#last = sight;
    if (scene !== last.scene)
      this.#camera.open(this.#opening([chosen, start].map(nodeOf)), !chosen && sight.isMostlyEpics);
    else if (chosen !== last.chosen && nodeOf(chosen).length) this.#camera.reveal(nodeOf(chosen));
    else if (nodeOf(toggled).hasClass("open")) this.#camera.reveal(nodeOf(toggled));
    else if (path.length && !last.path.length)
      this.#camera.include(cy.nodes(".critical"), nodeOf(path[0]));
    if (ring.length && ring !== last.ring) this.#camera.fit(cy.nodes(".ring"));
  }

  /** The card to open on: the first of those `wanted` that is drawn, or else the liveliest. */
  #opening(wanted) {
    const kinds = [".holds-work", ".holds-ready", ".task[!finished]", ".task"];
    const others = kinds.map((kind) => this.#cy.nodes(kind).slice(0, 1));
    return [...wanted, ...others].find((nodes) => nodes.length);
  }

  #paint(graph, drawn, { implied, chosen, path, ring }) {
    const cardsOf = (refs) => new Set(refs.map(drawn.drawnAt));
    const isChosenHere = graph.tasks.some(({ ref }) => ref === chosen);
    const chosenCard = isChosenHere && drawn.drawnAt(chosen);
    const line =
      isChosenHere && !ring.length ? lineage(graph, chosen) : { refs: [], edges: new Set() };
    const [pathEdges, ringEdges] = [edgesAlong(graph, path), edgesAlong(graph, ring.toReversed())];
    const [litCards, pathCards, ringCards] = [line.refs, path, ring].map(cardsOf);
    const isAnythingLit = isChosenHere || path.length > 0 || ring.length > 0;
    const mark = (id, data, flags) => {
      const faded = isAnythingLit && !(flags.lit || flags.critical || flags.ring || flags.open);
      const classes = Object.entries({ ...flags, faded, far: this.#camera.isFar }).filter(
        ([, isOn]) => isOn,
      );
      this.#cy
        .getElementById(id)
        .data(data)
        .classes(classes.map(([name]) => name));
    };

    this.#cy.nodes(".toggle").toggleClass("far", this.#camera.isFar);
    for (const edge of drawn.edges) {
      const { from, to, isDependency, isRefused, members } = edge;
      const isAmong = (edges) => members.some((member) => edges.has(member));
      const own = !ring.length && (from === chosenCard || to === chosenCard);
      if (own) litCards.add(from).add(to);
      mark(
        edge.id,
        { edge },
        {
          own,
          relation: !isDependency,
          implied: implied.has(edge),
          lit: own || isAmong(line.edges),
          critical: isAmong(pathEdges),
          ring: isRefused || isAmong(ringEdges),
          refused: isRefused,
        },
      );
    }
    for (const task of drawn.tasks) {
      const { ref } = task;
      mark(
        ref,
        {
          task,
          finished: isFinished(task),
          ...labels(task, this.#cy.getElementById(ref).data("width")),
        },
        {
          task: true,
          [task.state]: true,
          epic: task.childProgress.total > 0,
          open: task.isOpen,
          stale: task.stale,
          "holds-ready": !task.isOpen && task.inside.ready > 0,
          "holds-work": !task.isOpen && task.inside.underWay > 0,
          chosen: ref === chosenCard,
          lit: litCards.has(ref),
          critical: pathCards.has(ref),
          ring: ringCards.has(ref),
        },
      );
    }
  }
}
