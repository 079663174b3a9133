// Where the reader is. The address holds it, so that links and the back button work.

import { asked } from "./signals.js";

export const DEPTHS = ["SUMMARY", "WORKING", "AGENT", "PLANNING", "REVIEW"];
export const SEARCH_PARTS = ["q", "state", "worker", "assignee"];
const BUDGET = { least: 4000, most: 2_000_000 };

const CHOICES = {
  depth: DEPTHS,
  view: ["attention", "agents", "tasks", "activity", "graph"],
  panel: ["briefing", "work", "runs", "edges", "edit", "new", "rules", "new-project"],
};
const DEFAULTS = { depth: "AGENT", view: "attention", panel: "briefing", budget: 32_000 };

export function currentPlace() {
  const parameters = new URLSearchParams(location.search);
  const choice = (name) =>
    CHOICES[name].find((one) => one.toLowerCase() === parameters.get(name)?.toLowerCase());
  const budget = Number.parseInt(parameters.get("budget")) || DEFAULTS.budget;
  const search = Object.fromEntries(SEARCH_PARTS.map((name) => [name, parameters.get(name) ?? ""]));
  const isSearching = Object.values(search).some(Boolean);
  return {
    project: parameters.get("project")?.trim(),
    task: parameters.get("task")?.trim(),
    depth: choice("depth") ?? DEFAULTS.depth,
    view: choice("view") ?? (isSearching ? "tasks" : DEFAULTS.view),
    panel: choice("panel") ?? DEFAULTS.panel,
    budget: Math.min(Math.max(budget, BUDGET.least), BUDGET.most),
    ...search,
  };
}

/** A link that changes these parts of the place. Opened in a new tab, it has only these. */
export const linkTo = (changes) => `/?${new URLSearchParams(changes)}`;

/** A link that also holds the rest of the place. It must be made again when the place changes. */
export const linkFromHere = (changes) => linkTo({ ...statedIn(currentPlace()), ...changes });

export function go(changes) {
  const address = addressAfter(changes);
  if (address !== location.pathname + location.search) history.pushState(null, "", address);
  asked.send();
}

/** Another project starts with no search. */
export function goToProject(project) {
  go({ project, ...Object.fromEntries(SEARCH_PARTS.map((name) => [name, ""])) });
}

/** Changes the address without adding a step for the back button. */
export function amendPlace(changes) {
  history.replaceState(null, "", linkTo(statedIn({ ...currentPlace(), ...changes })));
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
  return linkTo(statedIn({ ...currentPlace(), ...left, ...changes }));
}

/** The parts that an address must state. A search has another default view, so it states its own. */
function statedIn(place) {
  const isSearching = SEARCH_PARTS.some((name) => place[name]);
  const isStated = ([name, value]) =>
    value && (String(value) !== String(DEFAULTS[name]) || (name === "view" && isSearching));
  return Object.fromEntries(Object.entries(place).filter(isStated));
}
