// Draws the graph, and lights the chosen task's lineage and the critical path.

import { Camera } from "./camera.js";
import { graphStyle, labels } from "./graph-style.js";
import { curve, layOut } from "./layout.js";
import { Minimap } from "./minimap.js";
import { startTooltip } from "./tooltip.js";
import { edgesAlong, lineage } from "./topology.js";

export class GraphView {
  #cy;
  #camera;
  #minimap;
  #shape;
  #last = {};

  constructor(container, onChoose) {
    const options = { minZoom: 0.03, maxZoom: 2.5, autoungrabify: true, autounselectify: true };
    const cy = (this.#cy = cytoscape({ container, ...options, boxSelectionEnabled: false }));
    this.#camera = new Camera(cy);
    this.#minimap = new Minimap(cy);
    cy.on("tap", "node", ({ target }) => onChoose(target.id()));
    cy.on("zoom", () => cy.elements().toggleClass("far", this.#camera.isFar));
    startTooltip(cy);
  }

  restyle() {
    this.#minimap.restyle();
    this.#cy.style(graphStyle());
  }

  /** The camera starts afresh, near `start`, when `scene` changes; otherwise it keeps its place. */
  show(graph, { implied, scene, start, chosen, path }) {
    const cy = this.#cy;
    const refs = new Set(graph.tasks.map((task) => task.ref));
    const shape = [...refs, ...graph.edges.map((edge) => edge.id + edge.isDependency)].join();
    if (shape !== this.#shape) {
      this.#camera.holdingStill(
        (node) => refs.has(node.id()),
        () => this.#rebuild(graph, implied),
      );
      this.#shape = shape;
    }
    cy.batch(() => this.#paint(graph, implied, refs.has(chosen) && chosen, path));

    const node = cy.getElementById(chosen ?? start);
    if (scene !== this.#last.scene) this.#camera.open(node);
    else if (chosen !== this.#last.chosen && chosen && node.length) this.#camera.reveal(node);
    else if (path.length && !this.#last.hadPath) this.#camera.include(cy.nodes(".critical"));
    this.#last = { scene, chosen, hadPath: path.length > 0 };
  }

  #rebuild({ tasks, edges }, implied) {
    const { centres, bends } = layOut({ tasks, edges: edges.filter((edge) => !implied.has(edge)) });
    const nodes = tasks.map((task) => ({
      data: { id: task.ref, label: "", farLabel: "" },
      position: centres.get(task.ref),
    }));
    const lines = edges.map(({ id, from, to }) => {
      const [source, target] = centres.get(from).y < centres.get(to).y ? [from, to] : [to, from];
      return {
        data: {
          id,
          source,
          target,
          ...curve(centres.get(source), centres.get(target), bends.get(id)),
        },
      };
    });
    this.#cy.elements().remove();
    this.#cy.add({ nodes, edges: lines });
  }

  #paint(graph, implied, chosen, path) {
    const { upstream, downstream } = chosen
      ? lineage(graph, chosen)
      : { upstream: new Set(), downstream: new Set() };
    const pathEdges = edgesAlong(graph, path);
    const isAnythingLit = Boolean(chosen) || path.length > 0;
    const related = new Set();
    const mark = (id, data, flags) => {
      const faded = isAnythingLit && !flags.lit && !flags.critical;
      const classes = Object.entries({ ...flags, faded, far: this.#camera.isFar }).filter(
        ([, isOn]) => isOn,
      );
      this.#cy
        .getElementById(id)
        .data(data)
        .classes(classes.map(([name]) => name));
    };

    for (const edge of graph.edges) {
      const { from, to, isDependency } = edge;
      const own = from === chosen || to === chosen;
      if (own) related.add(from).add(to);
      mark(
        edge.id,
        { edge },
        {
          own,
          relation: !isDependency,
          implied: implied.has(edge),
          lit: own || (isDependency && (upstream.has(to) || downstream.has(from))),
          critical: pathEdges.has(edge),
        },
      );
    }
    for (const task of graph.tasks) {
      const { ref } = task;
      mark(
        ref,
        { task, ...labels(task) },
        {
          [task.state]: true,
          stale: task.stale,
          chosen: ref === chosen,
          lit: upstream.has(ref) || downstream.has(ref) || related.has(ref),
          critical: path.includes(ref),
        },
      );
    }
  }
}
