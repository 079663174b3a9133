// How tasks and edges look on the canvas.

import { colour } from "../theme.js";
import {
  CLAIMED_SIGN,
  STALE_SIGN,
  STATES,
  STUCK_SIGN,
  activityOf,
  doneOf,
  isHeld,
  isStuck,
} from "../words.js";

const FONT = { size: 13, farEpicSize: 24, family: "system-ui, sans-serif" };
const MOST_LETTERS_IN_A_LINE = 100;

const ruler = document.createElement("canvas").getContext("2d");
ruler.font = `${FONT.size}px ${FONT.family}`;

/** A card's text from near, and from too far to read it. An epic keeps its title at any distance. */
export function labels(task, width) {
  const { ref, state, stale, childProgress, isOpen } = task;
  const title = task.title.trim().replace(/\s+/g, " ");
  const marks = [
    isHeld(task) && CLAIMED_SIGN,
    isStuck(task) && STUCK_SIGN,
    stale && STALE_SIGN,
  ].filter(Boolean);
  const { sign } = STATES[state];
  const number = ref.split("-")[1];
  const heading = (name) => [sign, name, ...marks].join(" ");
  if (!childProgress.total) {
    const room = width - 10;
    const fitsRef = fitting(heading(ref), "", room) === heading(ref);
    return {
      label: [heading(fitsRef ? ref : number), ...wrapped(title, 3, room)].join("\n"),
      farLabel: `${[sign, ...marks].join("")}\n${number}`,
    };
  }
  const room = width - 16;
  const farRoom = (room * FONT.size) / FONT.farEpicSize;
  const { done, total, cancelled } = childProgress;
  const counted = wrapped(`${heading(ref)} · ${done}/${total - cancelled}`, 1, room);
  const farTitle = (lines) => wrapped(`${sign} ${title}`, lines, farRoom);
  const both = (near, far) => ({ label: near.join("\n"), farLabel: far.join("\n") });
  if (isOpen) return both([...counted, ...wrapped(title, 1, room)], farTitle(1));
  const { ready, underWay } = task.inside;
  if (!ready && !underWay)
    return both([heading(ref), ...wrapped(title, 2, room), doneOf(childProgress)], farTitle(3));
  const signs = [
    ready && `${STATES.READY.sign} ${ready}`,
    underWay && `${STATES.IN_PROGRESS.sign} ${underWay}`,
  ];
  return both(
    [...counted, ...wrapped(title, 2, room), activityOf(task.inside)],
    [...farTitle(2), signs.filter(Boolean).join("  ")],
  );
}

function wrapped(text, lines, room) {
  let line = fitting(text, "", room);
  if (line === text) return [line];
  if (lines === 1) return [`${fitting(text, "…", room).trim()}…`];
  if (text[line.length] !== " ") line = line.replace(/(?<=\w[-/]| )[^-/ ]*$/, "");
  return [line.trim(), ...wrapped(text.slice(line.length).trim(), lines - 1, room)];
}

function fitting(text, ending, room) {
  const letters = [...text].slice(0, Math.min(MOST_LETTERS_IN_A_LINE, room / 3));
  while (ruler.measureText(letters.join("") + ending).width > room) letters.pop();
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
      width: "data(width)",
      height: "data(height)",
      "z-index-compare": "manual",
      "z-index": 30,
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
    "node.WAITING, node.READY, node.IN_PROGRESS, node.IN_REVIEW": { "border-width": 2.5 },
    "node.stale": { "border-style": "double", "border-width": 5 },
    "node.task.far": {
      label: "data(farLabel)",
      "font-size": 36,
      "line-height": 0.95,
      "border-width": 5,
    },
    "node.epic": {
      "text-margin-y": -6,
      ghost: "yes",
      "ghost-offset-x": 5,
      "ghost-offset-y": 5,
      "ghost-opacity": 0.6,
    },
    "node.epic.far": { "font-size": FONT.farEpicSize, "line-height": 1.1, "border-width": 3 },
    "node.holds-ready": { "border-color": colour("READY"), "border-width": 3, "border-opacity": 1 },
    "node.holds-work": {
      "border-color": colour("IN_PROGRESS"),
      "border-width": 3,
      "border-opacity": 1,
    },
    "node.open": {
      ghost: "no",
      "background-opacity": 0.4,
      "border-width": 1.5,
      "text-valign": "top",
      "text-margin-y": 39,
      "z-index": "data(depth)",
    },
    "node.open.far": { "text-margin-y": 38 },
    "node.bar": {
      shape: "rectangle",
      events: "no",
      "border-width": 0,
      "background-color": colour("rule"),
      "z-index": 31,
    },
    "node.bar.filled": { "background-color": colour("DONE"), "z-index": 32 },
    "node.toggle": {
      shape: "ellipse",
      "background-color": colour("panel"),
      "border-color": colour("muted"),
      "font-size": 18,
      "z-index": 33,
    },
    "node.toggle.far": { width: 44, height: 44, "font-size": 36 },
    edge: {
      "z-index-compare": "manual",
      "z-index": 20,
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
    "edge.critical": { ...line("critical", 4), display: "element", "z-index": 21 },
    "edge.critical.far": { width: 9 },
    "edge.ring": { ...line("danger", 4), display: "element", opacity: 1, "z-index": 22 },
    "edge.refused": {
      "line-style": "dashed",
      "edge-distances": "intersection",
      "source-endpoint": "outside-to-node",
      "target-endpoint": "outside-to-node",
    },
    "edge.pointed": { ...line("text", 2.5), "z-index": 23 },
    "node.critical": ring("critical"),
    "node.chosen": ring("text"),
    "node.ring": ring("danger"),
    "node.faded": { opacity: 0.55 },
    "edge.faded": { opacity: 0.4 },
    ":active": { "overlay-opacity": 0 },
  };
  return Object.entries(rules).map(([selector, style]) => ({ selector, style }));
}
