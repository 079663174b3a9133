// What surrounds the workspace: the header, the other screens, and messages.

import { savedAuthorization } from "./client.js";
import { byId, element, fill } from "./dom.js";
import { progressBar } from "./parts.js";
import { linkTo } from "./place.js";
import { counted, number } from "./words.js";

const SCREENS = ["workspace", "welcome", "no-project", "sign-in"];
const TOAST_MS = { least: 4000, forEachLetter: 60 };

let lastBoard;
let toastTimer;

export function showScreen(name) {
  for (const id of SCREENS) byId(id).hidden = id !== name;
  byId("project-bar").hidden = name !== "workspace";
  byId("sign-out").hidden = !savedAuthorization().Authorization;
}

export function showHeader({ session, board, task, missingProject }) {
  document.title = [task?.ref, board?.title, "piyaz-gql"].filter(Boolean).join(" · ");
  if (missingProject) showMissing(missingProject, session.projects);
  if (!board) return;
  lastBoard = board;
  const { progress } = board;
  const option = (project) => element("option", { value: project.identifier }, nameOf(project));
  fill(byId("project"), session.projects.map(option));
  byId("project").value = board.identifier;
  const done = `${number(progress.done)} of ${counted(progress.total - progress.cancelled, "task")} done`;
  fill(
    byId("progress"),
    progressBar(progress),
    element("span", {}, `${progress.percent}% · ${done}`),
  );
}

function showMissing(name, projects) {
  const wasOpen = [lastBoard?.id, lastBoard?.identifier].some(
    (own) => own?.toUpperCase() === name.toUpperCase(),
  );
  const row = (project) =>
    element(
      "li",
      {},
      element("a", { href: linkTo({ project: project.identifier }) }, nameOf(project)),
    );
  byId("no-project").querySelector("h1").textContent = wasOpen
    ? `Project ${lastBoard.identifier} has been deleted`
    : `There is no project ${name}`;
  fill(byId("no-project").querySelector("ul"), projects.map(row));
}

function nameOf({ identifier, title }) {
  return title === identifier ? title : `${identifier} · ${title}`;
}

export function showConnection(isLive, hasTried) {
  byId("connection").textContent = isLive ? "Live" : hasTried ? "Reconnecting…" : "";
  byId("connection").classList.toggle("live", Boolean(isLive));
}

export function showNotice(message) {
  byId("notice").hidden = !message;
  byId("notice").textContent = message || "";
}

export function showToast(lines) {
  fill(
    byId("toast"),
    lines.map((line) => element("p", {}, line)),
  );
  clearTimeout(toastTimer);
  toastTimer = setTimeout(
    () => fill(byId("toast")),
    TOAST_MS.least + TOAST_MS.forEachLetter * lines.join("").length,
  );
}
