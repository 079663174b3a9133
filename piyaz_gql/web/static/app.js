// The graph page: loads what the address names, shows it, and keeps it current.

import { Briefing } from "./briefing.js";
import { ApiError, saveToken, savedAuthorization } from "./client.js";
import { byId, element, fill } from "./dom.js";
import { GraphView } from "./graph.js";
import { showBoard, showLegend } from "./lists.js";
import { coalesced, follow } from "./live.js";
import { currentPlace, go, onMove } from "./place.js";
import { Search } from "./search.js";
import { outdated, takeSnapshot } from "./snapshot.js";
import { startTheme } from "./theme.js";
import { impliedEdges, withoutFinished } from "./topology.js";
import { counted, number } from "./words.js";

// Leases and new projects come with no event, so the page also looks now and then.
const LOOK_AGAIN_MS = 30_000;
const LOOK_AGAIN_SOON_MS = 3000;

const graphView = new GraphView(byId("graph"), (task) => go({ task }));
const briefing = new Briefing(load);
const search = new Search(showFailure);
const refresh = coalesced(() => {
  isOutdated = true;
  return load();
});

let shown;
let isOutdated = false;
let latestLoad = 0;
let following;
let nextLook;

async function load() {
  const thisLoad = ++latestLoad;
  const options = { budget: briefing.budget, withPath: byId("show-path").checked };
  try {
    const snapshot = await takeSnapshot(
      currentPlace(),
      options,
      isOutdated ? outdated(shown) : shown,
    );
    if (thisLoad !== latestLoad) return;
    [shown, isOutdated] = [snapshot, false];
    show();
  } catch (error) {
    if (thisLoad === latestLoad) showFailure(error);
  }
}

function show() {
  const { projects, board, task, missing } = shown;
  showScreen(board ? "workspace" : "welcome");
  showNotice(missing);
  followProject(board);
  lookAgainIn(board ? LOOK_AGAIN_MS : LOOK_AGAIN_SOON_MS);
  briefing.show(task);
  document.title = [task?.ref, board?.title, "piyaz-gql"].filter(Boolean).join(" · ");
  if (!board) return;

  const option = ({ identifier, title }) =>
    element(
      "option",
      { value: identifier },
      title === identifier ? title : `${identifier} · ${title}`,
    );
  fill(byId("project"), projects.map(option));
  byId("project").value = board.identifier;
  showBoard(board, task?.ref);
  search.update(board.identifier, task?.ref);
  showGraph();
}

function showGraph() {
  const { board, task, graph, centre, start, path } = shown;
  const hidesFinished = byId("hide-finished").checked;
  const drawn = hidesFinished ? withoutFinished(graph, task?.ref ?? centre) : graph;
  const scene = [board.id, centre, hidesFinished].join();
  const implied = impliedEdges(drawn);
  const { total } = board.progress;

  byId("scope").textContent = [
    centre &&
      `Showing the neighbourhood of ${centre}: ${number(drawn.tasks.length)} of ${counted(total, "task")}.`,
    centre && "Choose a task to move there.",
    implied.size &&
      `Edges that a longer chain implies (${number(implied.size)}) show only for the chosen task.`,
  ]
    .filter(Boolean)
    .join(" ");
  byId("nothing-drawn").hidden = drawn.tasks.length > 0;
  byId("nothing-drawn").textContent = total
    ? "Every task is finished."
    : "This project has no tasks yet.";
  graphView.show(drawn, { implied, scene, start: centre ?? start, chosen: task?.ref, path });
}

function showScreen(name) {
  for (const id of ["workspace", "welcome", "sign-in"]) byId(id).hidden = id !== name;
  byId("project-bar").hidden = name !== "workspace";
  byId("sign-out").hidden = !savedAuthorization().Authorization;
}

function showNotice(message) {
  byId("notice").hidden = !message;
  byId("notice").textContent = message ?? "";
}

function showFailure(error) {
  if (!(error instanceof ApiError)) throw error;
  if (error.code === "UNAUTHENTICATED") return askForToken(error);
  showNotice(`${error.message} Trying again…`);
  lookAgainIn(LOOK_AGAIN_SOON_MS);
}

function askForToken(error) {
  const wasRefused = Boolean(savedAuthorization().Authorization);
  saveToken(null);
  followProject(null);
  clearTimeout(nextLook);
  shown = undefined;
  showScreen("sign-in");
  showNotice(null);
  byId("token").focus();
  if (!wasRefused) return;
  byId("token-problem").textContent = error.message;
  load(); // the server may need no token at all
}

function followProject(board) {
  if (following?.id === board?.id) return;
  following?.stop();
  const onConnection = (isLive) => {
    byId("connection").textContent = isLive ? "Live" : "Reconnecting…";
    byId("connection").classList.toggle("live", isLive);
  };
  byId("connection").textContent = "";
  const handlers = { seenRevision: () => shown.board.revision, onChange: refresh, onConnection };
  following = board && { id: board.id, stop: follow(board.id, handlers) };
}

function lookAgainIn(ms) {
  clearTimeout(nextLook);
  nextLook = setTimeout(refresh, ms);
}

byId("project").addEventListener("change", ({ target }) => go({ project: target.value }));
byId("show-path").addEventListener("change", load);
byId("hide-finished").addEventListener("change", showGraph);
byId("sign-in").addEventListener("submit", (event) => {
  event.preventDefault();
  saveToken(byId("token").value.trim());
  byId("token").value = byId("token-problem").textContent = "";
  load();
});
byId("sign-out").addEventListener("click", () => {
  saveToken(null);
  location.reload();
});
onMove(load);
startTheme(() => graphView.restyle());
showLegend();
load();
