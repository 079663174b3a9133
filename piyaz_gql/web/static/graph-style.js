// How tasks and edges look on the canvas.

import { CARD } from "./layout.js";
import { colour } from "./theme.js";
import { CLAIMED_SIGN, STALE_SIGN, STATES } from "./words.js";

const FONT = { size: 13, family: "system-ui, sans-serif" };
const TEXT_WIDTH = CARD.width - 12;
const MOST_LETTERS_IN_A_LINE = 48;

const ruler = document.createElement("canvas").getContext("2d");
ruler.font = `${FONT.size}px ${FONT.family}`;

/** A card's text from near, and from too far to read a title. */
export function labels({ ref, title, state, claim, stale }) {
  const marks = [claim && CLAIMED_SIGN, stale && STALE_SIGN].filter(Boolean);
  const heading = (name) => [STATES[state].sign, name, ...marks].join(" ");
  return {
    label: [heading(ref), ...twoLines(title)].join("\n"),
    farLabel: heading(ref.split("-")[1]),
  };
}

function twoLines(title) {
  const text = title.trim().replace(/\s+/g, " ");
  let first = fitting(text, "");
  if (first !== text && text[first.length] !== " ") first = first.replace(/ \S*$/, "");
  const rest = text.slice(first.length).trim();
  if (!rest) return [first];
  return [first, fitting(rest, "") === rest ? rest : `${fitting(rest, "…").trim()}…`];
}

function fitting(text, ending) {
  const letters = [...text].slice(0, MOST_LETTERS_IN_A_LINE);
  while (ruler.measureText(letters.join("") + ending).width > TEXT_WIDTH) letters.pop();
  return letters.join("");
}

export function graphStyle() {
  const line = (name, width) => ({ "line-color": colour(name), "target-arrow-color": colour(name), width });
  const ring = (name) => ({ "outline-color": colour(name), "outline-width": 3, "outline-offset": 2 });
  const states = Object.keys(STATES).map((state) => [
    `node.${state}`,
    { "background-color": colour(`${state}-fill`), "border-color": colour(state) },
  ]);
  const rules = {
    node: {
      ...CARD,
      shape: "round-rectangle",
      "border-width": 1.5,
      label: "data(label)",
      color: colour("text"),
      "font-family": FONT.family,
      "font-size": FONT.size,
      "line-height": 1.25,
      "text-valign": "center",
      "text-wrap": "wrap",
    },
    ...Object.fromEntries(states),
    "node.DONE, node.CANCELLED": { "border-width": 1, "border-opacity": 0.6 },
    "node.DRAFT, node.PLANNABLE, node.CANCELLED": { "border-style": "dashed" },
    "node.CANCELLED": { color: colour("muted") },
    "node.READY, node.IN_PROGRESS, node.IN_REVIEW": { "border-width": 2.5 },
    "node.stale": { "border-style": "double", "border-width": 5 },
    "node.far": { label: "data(farLabel)", "font-size": 36 },
    edge: {
      ...line("edge", 1.4),
      "curve-style": "unbundled-bezier",
      "edge-distances": "endpoints",
      "source-endpoint": "0 50%",
      "target-endpoint": "0 -50%",
      "control-point-weights": "data(along)",
      "control-point-distances": "data(aside)",
      "target-arrow-shape": "triangle",
      "arrow-scale": 0.85,
    },
    "edge.relation": { "line-style": "dashed", "line-dash-pattern": [5, 4], "target-arrow-shape": "none" },
    "edge.implied": { display: "none" },
    "edge.lit": line("lit", 2),
    "edge.implied.own": { display: "element", width: 1, opacity: 0.45 },
    "edge.critical": { ...line("critical", 4), display: "element", "z-index": 1 },
    "edge.pointed": { ...line("text", 2.5), "z-index": 2 },
    "node.critical": ring("critical"),
    "node.chosen": ring("text"),
    "node.faded": { opacity: 0.38 },
    "edge.faded": { opacity: 0.3 },
    ":active": { "overlay-opacity": 0 },
  };
  return Object.entries(rules).map(([selector, style]) => ({ selector, style }));
}
