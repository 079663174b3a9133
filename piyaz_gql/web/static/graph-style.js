// How tasks and edges look on the canvas.

import { CARD } from "./layout.js";
import { colour } from "./theme.js";
import { CLAIMED_SIGN, STALE_SIGN, STATES } from "./words.js";

const FONT = { size: 13, family: "system-ui, sans-serif" };
const TEXT_WIDTH = CARD.width - 10;
const TITLE_LINES = 3;
const MOST_LETTERS_IN_A_LINE = 48;

const ruler = document.createElement("canvas").getContext("2d");
ruler.font = `${FONT.size}px ${FONT.family}`;

/** A card's text from near, and from too far to read a title. */
export function labels({ ref, title, state, claim, stale }) {
  const marks = [claim && CLAIMED_SIGN, stale && STALE_SIGN].filter(Boolean);
  const { sign } = STATES[state];
  const number = ref.split("-")[1];
  const heading = (name) => [sign, name, ...marks].join(" ");
  const fitsRef = fitting(heading(ref), "") === heading(ref);
  return {
    label: [
      heading(fitsRef ? ref : number),
      ...wrapped(title.trim().replace(/\s+/g, " "), TITLE_LINES),
    ].join("\n"),
    farLabel: `${[sign, ...marks].join("")}\n${number}`,
  };
}

function wrapped(text, lines) {
  let line = fitting(text, "");
  if (line === text) return [line];
  if (lines === 1) return [`${fitting(text, "…").trim()}…`];
  if (text[line.length] !== " ") line = line.replace(/(?<=\w[-/]| )[^-/ ]*$/, "");
  return [line.trim(), ...wrapped(text.slice(line.length).trim(), lines - 1)];
}

function fitting(text, ending) {
  const letters = [...text].slice(0, MOST_LETTERS_IN_A_LINE);
  while (ruler.measureText(letters.join("") + ending).width > TEXT_WIDTH) letters.pop();
  return letters.join("");
}

export function graphStyle() {
  const line = (name, width) => ({
    "line-color": colour(name),
    "target-arrow-color": colour(name),
    width,
  });
  const ring = (name) => ({
    "outline-color": colour(name),
    "outline-width": 3,
    "outline-offset": 2,
  });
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
    "node.DONE, node.CANCELLED, node.BLOCKED": { "border-width": 1, "border-opacity": 0.7 },
    "node.DRAFT, node.PLANNABLE, node.CANCELLED": { "border-style": "dashed" },
    "node.READY, node.IN_PROGRESS, node.IN_REVIEW": { "border-width": 2.5 },
    "node.stale": { "border-style": "double", "border-width": 5 },
    "node.far": {
      label: "data(farLabel)",
      "font-size": 36,
      "line-height": 0.95,
      "border-width": 5,
    },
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
    "edge.relation": {
      "line-style": "dashed",
      "line-dash-pattern": [5, 4],
      "target-arrow-shape": "none",
    },
    "edge.far": { width: 3 },
    "edge.implied": { display: "none" },
    "edge.lit": line("lit", 2),
    "edge.lit.far": { width: 5 },
    "edge.implied.own": { display: "element", width: 1, opacity: 0.45 },
    "edge.critical": { ...line("critical", 4), display: "element", "z-index": 1 },
    "edge.critical.far": { width: 9 },
    "edge.pointed": { ...line("text", 2.5), "z-index": 2 },
    "node.critical": ring("critical"),
    "node.chosen": ring("text"),
    "node.faded": { opacity: 0.55 },
    "edge.faded": { opacity: 0.4 },
    ":active": { "overlay-opacity": 0 },
  };
  return Object.entries(rules).map(([selector, style]) => ({ selector, style }));
}
