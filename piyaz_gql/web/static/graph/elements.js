// Turns a folded graph into Cytoscape's elements.

import { ancestry } from "./folding.js";
import { curve, layOut } from "./layout.js";

const BAR = { height: 5, inset: 14, rise: 11 };
const TOGGLE = { size: 26, inset: 0 };
const REFUSED_CURVE = { along: [0.5], aside: [150] };

export const toggleOf = (ref) => `toggle ${ref}`;

/** A node for each task, a bar and perhaps a toggle for each epic, and the edges. */
export function elementsOf(graph, implied, canFold) {
  const above = ancestry(graph);
  const laidOut = graph.edges.filter((edge) => !implied.has(edge) && !edge.isRefused);
  const { boxes, bends } = layOut({ tasks: graph.tasks, edges: laidOut });
  const nodes = graph.tasks.flatMap((task) => {
    const box = boxes.get(task.ref);
    const card = node(task.ref, box, "task", { depth: above(task.ref).length, farLabel: "" });
    if (!task.childProgress.total) return [card];
    return [card, ...bar(task, box), ...(canFold(task.ref) ? [toggle(task, box)] : [])];
  });
  const edges = graph.edges.map(({ id, from, to, isDependency, isRefused }) => {
    const [source, target] =
      isDependency || boxes.get(from).y < boxes.get(to).y ? [from, to] : [to, from];
    const shape = isRefused
      ? REFUSED_CURVE
      : curve(boxes.get(source), boxes.get(target), bends.get(id));
    return { data: { id, source, target, ...shape } };
  });
  return { nodes, edges };
}

function node(id, { x, y, width, height }, classes, data) {
  return {
    data: { id, width, height, label: "", ...data },
    position: { x, y },
    classes,
    pannable: true,
  };
}

function bar({ ref, childProgress: { done, total, cancelled } }, { x, y, width, height }) {
  const track = {
    x,
    y: y + height / 2 - BAR.rise,
    width: width - 2 * BAR.inset,
    height: BAR.height,
  };
  const length = done && (track.width * done) / (total - cancelled);
  const filled = { ...track, x: x - (track.width - length) / 2, width: length };
  return [
    node(`bar ${ref}`, track, "bar"),
    ...(done ? [node(`done ${ref}`, filled, "bar filled")] : []),
  ];
}

function toggle({ ref, isOpen }, { x, y, width, height }) {
  const { size, inset } = TOGGLE;
  const box = { x: x - width / 2 + inset, y: y - height / 2 + inset, width: size, height: size };
  return node(toggleOf(ref), box, "toggle", { epic: ref, label: isOpen ? "−" : "+" });
}
