// A small map of the whole graph, below it. Pressing the map goes there.

import { byId } from "../dom.js";
import { colour } from "../theme.js";
import { STATES } from "../words.js";

const LARGEST = { width: 160, height: 66 };
const PADDING = 6;
const SHARPNESS = 2;

export class Minimap {
  #cy;
  #canvas = byId("minimap");
  #colours;
  #graphPointAt;

  constructor(cy) {
    this.#cy = cy;
    cy.on("render", () => this.#draw());
    const goThere = ({ buttons, offsetX, offsetY }) => {
      if (buttons !== 1) return;
      const { x, y } = this.#graphPointAt(offsetX, offsetY);
      cy.pan({ x: cy.width() / 2 - x * cy.zoom(), y: cy.height() / 2 - y * cy.zoom() });
    };
    this.#canvas.addEventListener("pointerdown", goThere);
    this.#canvas.addEventListener("pointermove", goThere);
  }

  restyle() {
    const names = [...Object.keys(STATES), "critical", "text"];
    this.#colours = Object.fromEntries(names.map((name) => [name, colour(name)]));
  }

  #draw() {
    const canvas = this.#canvas;
    const nodes = this.#cy.nodes(".task");
    const [whole, sight] = [nodes.boundingBox(), this.#cy.extent()];
    canvas.hidden = nodes.empty();
    if (canvas.hidden) return;

    const scale = Math.min(LARGEST.width / whole.w, LARGEST.height / whole.h);
    const [left, top] = [whole.x1 - PADDING / scale, whole.y1 - PADDING / scale];
    this.#graphPointAt = (x, y) => ({ x: left + x / scale, y: top + y / scale });
    canvas.width = SHARPNESS * (whole.w * scale + 2 * PADDING);
    canvas.height = SHARPNESS * (whole.h * scale + 2 * PADDING);
    canvas.style.width = `${canvas.width / SHARPNESS}px`;

    const pen = canvas.getContext("2d");
    pen.scale(SHARPNESS * scale, SHARPNESS * scale);
    pen.translate(-left, -top);
    pen.strokeStyle = this.#colours.text;
    pen.lineWidth = 1 / scale;
    pen.strokeRect(sight.x1, sight.y1, sight.w, sight.h);
    for (const node of nodes.toArray()) {
      const { x1, y1, w, h } = node.boundingBox();
      pen.fillStyle =
        this.#colours[node.hasClass("critical") ? "critical" : node.data("task").state];
      pen.globalAlpha = node.is(".faded, .open") ? 0.25 : 0.85;
      pen.fillRect(x1, y1, w, h);
    }
  }
}
