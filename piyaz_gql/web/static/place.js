// Where the reader is. The address holds it, so that links and the back button work.

import { asked } from "./signals.js";

export const DEPTHS = ["SUMMARY", "WORKING", "AGENT", "PLANNING", "REVIEW"];
const BUDGET = { least: 4000, most: 2_000_000 };

const CHOICES = {
  depth: DEPTHS,
  view: ["attention", "tasks", "activity", "graph"],
  panel: ["briefing", "edges", "edit", "new", "rules"],
};
const DEFAULTS = { depth: "AGENT", view: "attention", panel: "briefing", budget: 32_000 };

export function currentPlace() {
  const parameters = new URLSearchParams(location.search);
  const choice = (name) =>
    CHOICES[name].find((one) => one.toLowerCase() === parameters.get(name)?.toLowerCase());
  const budget = Number.parseInt(parameters.get("budget")) || DEFAULTS.budget;
  return {
    project: parameters.get("project")?.trim(),
    task: parameters.get("task")?.trim(),
    depth: choice("depth") ?? DEFAULTS.depth,
    view: choice("view") ?? DEFAULTS.view,
    panel: choice("panel") ?? DEFAULTS.panel,
    budget: Math.min(Math.max(budget, BUDGET.least), BUDGET.most),
  };
}

/** A link that changes these parts of the place. Opened in a new tab, it has only these. */
export const linkTo = (changes) => `/?${new URLSearchParams(changes)}`;

export function go(changes) {
  const address = addressAfter(changes);
  if (address !== location.pathname + location.search) history.pushState(null, "", address);
  asked.send();
}

/** Names the project that the page chose, so that a refresh cannot choose another. */
export function settleOn(project) {
  history.replaceState(null, "", addressAfter({ ...currentPlace(), project }));
}

export function followLinks() {
  addEventListener("popstate", () => asked.send());
  addEventListener("click", (event) => {
    const link = event.target.closest('a[href^="/?"]');
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    go(Object.fromEntries(new URLSearchParams(link.search)));
  });
}

function addressAfter(changes) {
  const isElsewhere = changes.project || changes.task;
  const left = isElsewhere ? { project: null, task: null, panel: DEFAULTS.panel } : {};
  const place = { ...currentPlace(), ...left, ...changes };
  const stated = ([name, value]) => value && String(value) !== String(DEFAULTS[name]);
  return linkTo(Object.entries(place).filter(stated));
}
