// What surrounds the workspace: the header, the other screens, and messages.

import { savedAuthorization } from "./client.js";
import { arrange, byId, element, fill } from "./dom.js";
import { Drafts } from "./forms/drafts.js";
import { NewProject } from "./forms/new-project.js";
import { progressBar } from "./parts.js";
import { go, goToProject, linkTo } from "./place.js";
import { counted, number } from "./words.js";

const SCREENS = ["workspace", "welcome", "no-project", "sign-in"];
const TOAST_MS = { least: 4000, forEachLetter: 60 };

const firstProject = new Drafts();
let lastBoard;
let toastTimer;

byId("project").addEventListener("change", ({ target }) => {
  if (target.value) goToProject(target.value);
  else go({ project: lastBoard.identifier, panel: "new-project" });
});

export function showScreen(name) {
  for (const id of SCREENS) byId(id).hidden = id !== name;
  byId("project-bar").hidden = name !== "workspace";
  byId("sign-out").hidden = !savedAuthorization().Authorization;
  if (name !== "sign-in") return;
  // What the last token saw is not for whoever comes next.
  document.title = "piyaz-gql";
  lastBoard = undefined;
}

export function showHeader({ session, board, task, missingProject }) {
  document.title = [task?.ref, board?.title, "piyaz-gql"].filter(Boolean).join(" · ");
  if (missingProject) showMissing(missingProject, session.projects);
  else if (!board) showWelcome(session);
  if (!board) return;
  lastBoard = board;
  const option = (project) => element("option", { value: project.identifier }, nameOf(project));
  fill(
    byId("project"),
    session.projects.map(option),
    session.mayWrite && element("option", { value: "" }, "New project…"),
  );
  byId("project").value = board.identifier;
  const { progress } = board;
  const stuck = board.stuck.totalCount;
  const done = `${number(progress.done)} of ${counted(progress.total - progress.cancelled, "task")} done`;
  fill(
    byId("progress"),
    progressBar({ ...progress, stuck, ready: progress.ready - stuck }),
    element("span", {}, `${progress.percent}% · ${done}`),
  );
}

function showWelcome({ mayWrite }) {
  byId("for-writers").hidden = !mayWrite;
  byId("for-readers").hidden = mayWrite;
  const forms = firstProject.take(mayWrite ? ["first"] : [], () => new NewProject());
  arrange(
    byId("first-project"),
    forms.map((form) => form.element),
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
  // A token may be limited to some projects, and is not told whether others exist.
  const none = savedAuthorization().Authorization ? "This token has no" : "There is no";
  byId("no-project").querySelector("h1").textContent = wasOpen
    ? `Project ${lastBoard.identifier} has been deleted`
    : `${none} project ${name}`;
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
