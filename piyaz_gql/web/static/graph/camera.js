// Which part of the graph is in sight, and the keys and buttons that move it.

import { byId } from "../dom.js";

const MARGIN = 20;
const LEAST_ZOOM_FOR_TITLES = 0.6;
const LEAST_ZOOM_FOR_EPICS = 0.4; // whose titles are larger from afar
const READING_ZOOM = 0.8;
const LARGEST_FIT = 1.1;
const ZOOM_STEP = 1.3;
const PAN_STEP = 80;

export class Camera {
  #cy;
  #isFitted = false;

  constructor(cy) {
    this.#cy = cy;
    const pan = (x, y) => () => cy.panBy({ x: x * PAN_STEP, y: y * PAN_STEP });
    const keys = {
      "+": () => this.#zoomBy(ZOOM_STEP),
      "=": () => this.#zoomBy(ZOOM_STEP),
      "-": () => this.#zoomBy(1 / ZOOM_STEP),
      0: () => this.fit(),
      ArrowLeft: pan(1, 0),
      ArrowRight: pan(-1, 0),
      ArrowUp: pan(0, 1),
      ArrowDown: pan(0, -1),
    };
    cy.container().addEventListener("keydown", (event) => {
      if (!keys[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      keys[event.key]();
    });
    cy.on("viewport", () => (this.#isFitted = false));
    new ResizeObserver(() => this.#isFitted && cy.container().offsetWidth && this.fit()).observe(
      cy.container(),
    );
    byId("zoom-in").addEventListener("click", keys["+"]);
    byId("zoom-out").addEventListener("click", keys["-"]);
    byId("zoom-fit").addEventListener("click", keys[0]);
  }

  get isFar() {
    return this.#cy.zoom() < LEAST_ZOOM_FOR_TITLES;
  }

  fit(nodes = this.#cy.nodes()) {
    this.#cy.resize().fit(nodes, MARGIN);
    if (this.#cy.zoom() > LARGEST_FIT) this.#cy.zoom(LARGEST_FIT).center(nodes);
    this.#isFitted = nodes.length === this.#cy.nodes().length;
  }

  /** Shows everything if titles stay legible, and otherwise the surroundings of `node`. */
  open(node, isMostlyEpics) {
    this.fit();
    const leastZoom = isMostlyEpics ? LEAST_ZOOM_FOR_EPICS : LEAST_ZOOM_FOR_TITLES;
    if (node && this.#cy.zoom() < leastZoom) this.#closeIn(node);
  }

  /** Moves only if the node cannot be read where it is. */
  reveal(node) {
    if (this.#isFitted) this.fit(); // the briefing may have just taken some of the room
    if (this.isFar) this.#closeIn(node);
    else if (!this.#sees(node)) this.#centre(node);
  }

  /** Shows all of the nodes if titles stay legible, and otherwise the surroundings of `first`. */
  include(nodes, first) {
    if (this.#sees(nodes) && !this.isFar) return;
    this.fit(nodes);
    if (this.isFar) this.#closeIn(first);
  }

  /** Runs `rearrange`, then pans so that the node the reader was looking at has not moved. */
  holdingStill(survives, rearrange) {
    const { x1, x2, y1, y2 } = this.#cy.extent();
    const distance = (node) => {
      const { x, y } = node.position();
      const isChosenInSight = node.hasClass("chosen") && x1 < x && x < x2 && y1 < y && y < y2;
      return isChosenInSight ? -1 : Math.hypot(x - (x1 + x2) / 2, y - (y1 + y2) / 2);
    };
    const anchor = this.#cy.nodes().filter(survives).min(distance).ele;
    const before = anchor?.renderedPosition();
    rearrange();
    if (!anchor) return this.fit();
    const after = this.#cy.getElementById(anchor.id()).renderedPosition();
    this.#cy.panBy({ x: before.x - after.x, y: before.y - after.y });
  }

  #sees(nodes) {
    return contains(this.#cy.resize().extent(), nodes.boundingBox());
  }

  #closeIn(node) {
    this.#cy.zoom(READING_ZOOM);
    this.#centre(node);
  }

  /** As near the middle as it can be without wasting room beyond the graph's rim. */
  #centre(node) {
    const cy = this.#cy.center(node);
    cy.panBy({ x: 0, y: Math.max(0, MARGIN - node.renderedBoundingBox().y1) }); // a frame's heading
    const { x1, x2, y1, y2 } = cy.nodes().renderedBoundingBox();
    const shift = (low, high, room) => {
      if (high - low < room - 2 * MARGIN) return (room - low - high) / 2;
      return Math.min(0, MARGIN - low) + Math.max(0, room - MARGIN - high);
    };
    cy.panBy({ x: shift(x1, x2, cy.width()), y: shift(y1, y2, cy.height()) });
  }

  #zoomBy(factor) {
    const middle = { x: this.#cy.width() / 2, y: this.#cy.height() / 2 };
    this.#cy.zoom({ level: this.#cy.zoom() * factor, renderedPosition: middle });
  }
}

function contains(outer, inner) {
  return (
    outer.x1 <= inner.x1 && inner.x2 <= outer.x2 && outer.y1 <= inner.y1 && inner.y2 <= outer.y2
  );
}
