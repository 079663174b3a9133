// Shows an edge's note, or a task's whole title, under the pointer.

import { byId, element, fill } from "../dom.js";
import { STATES, counted, remarks } from "../words.js";

const OFFSET = 14;

export function startTooltip(cy) {
  const tooltip = byId("tooltip");

  function show({ target, renderedPosition: { x, y } }) {
    hide();
    if (target.hasClass("open")) return; // a frame lies under everything in it
    const [heading, ...lines] = describe(target.data());
    fill(
      tooltip,
      element("strong", {}, heading),
      lines.map((line) => element("p", {}, line)),
    );
    tooltip.hidden = false;
    const within = (at, size, room) =>
      Math.max(0, at + OFFSET + size < room ? at + OFFSET : at - OFFSET - size);
    const left = within(x, tooltip.offsetWidth, cy.width());
    tooltip.style.translate = `${left}px ${within(y, tooltip.offsetHeight, cy.height())}px`;
    target.addClass("pointed");
  }

  function hide() {
    tooltip.hidden = true;
    cy.elements(".pointed").removeClass("pointed");
  }

  cy.on("mouseout viewport tapstart remove", () => tooltip.hidden || hide());
  cy.on("mouseover", "node.task, edge", show);
  cy.on("tap", "edge", show);
  cy.container().addEventListener("mouseleave", hide);
}

function describe({ task, edge }) {
  if (task) return [`${task.ref} · ${STATES[task.state].name}`, task.title, ...remarks(task)];
  const more = edge.members.length - 1;
  return [edge.statement, edge.note, more > 0 && `And ${counted(more, "more edge")}.`].filter(
    Boolean,
  );
}
