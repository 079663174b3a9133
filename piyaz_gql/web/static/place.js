// Where the reader is. The address holds it, so that links and the back button work.

export const DEPTHS = ["SUMMARY", "WORKING", "AGENT", "PLANNING", "REVIEW"];
const DEFAULT_DEPTH = "AGENT";

export function currentPlace() {
  const parameters = new URLSearchParams(location.search);
  const depth = parameters.get("depth")?.toUpperCase();
  return {
    project: parameters.get("project")?.trim().toUpperCase(),
    task: parameters.get("task"),
    depth: DEPTHS.includes(depth) ? depth : DEFAULT_DEPTH,
  };
}

export function addressOf({ project, task, depth = currentPlace().depth }) {
  const parameters = new URLSearchParams(task ? { task } : { project });
  if (task && depth !== DEFAULT_DEPTH) parameters.set("depth", depth);
  return `/?${parameters}`;
}

export function go(place) {
  visit(addressOf(place));
}

export function onMove(listener) {
  addEventListener("popstate", listener);
  addEventListener("click", (event) => {
    const link = event.target.closest('a[href^="/?"]');
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    visit(link.getAttribute("href"));
  });
}

function visit(address) {
  if (address !== location.pathname + location.search) history.pushState(null, "", address);
  dispatchEvent(new PopStateEvent("popstate"));
}
