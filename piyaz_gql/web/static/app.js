// The graph page: loads what the address names, shows it, and keeps it current.

import { ApiError, saveToken, savedAuthorization } from "./client.js";
import { outdated, takeSnapshot } from "./data/snapshot.js";
import { byId } from "./dom.js";
import { isAnythingTyped } from "./forms/drafts.js";
import { showConnection, showHeader, showNotice, showScreen, showToast } from "./frame.js";
import { Stage } from "./graph/stage.js";
import { coalesced, follow } from "./live.js";
import { Panel } from "./panel/panel.js";
import { amendPlace, currentPlace, followLinks } from "./place.js";
import { StatusBar } from "./runs/status-bar.js";
import { watchRuns } from "./runs/watch.js";
import { Sidebar } from "./sidebar/sidebar.js";
import { signInUnasked, signOut } from "./sign-in.js";
import { asked, wrote } from "./signals.js";
import { startTheme } from "./theme.js";

const EVENTS =
  "subscription Events($id: ID!, $after: Int) { events(projectId: $id, afterRevision: $after) { revision } }";
// Leases and new projects come with no event, so the page also looks now and then.
const LOOK_AGAIN_MS = 30_000;
const LOOK_AGAIN_SOON_MS = 3000;

const stage = new Stage();
const sidebar = new Sidebar();
const panel = new Panel();
const statusBar = new StatusBar();
const refresh = coalesced(reload);

let shown;
let isOutdated = false;
let latestLoad = 0;
let following;
let nextLook;
let hasFailed = false;

function reload() {
  isOutdated = true;
  return load();
}

async function load() {
  const thisLoad = ++latestLoad;
  const place = currentPlace();
  panel.expect(place);
  sidebar.expect(place);
  try {
    const boardBefore = shown?.board;
    const known = isOutdated ? outdated(shown) : shown;
    const snapshot = await takeSnapshot(place, stage.wishes(place), known);
    if (thisLoad !== latestLoad) return;
    [shown, isOutdated] = [snapshot, false];
    await Promise.all([
      show(snapshot, place),
      snapshot.board !== boardBefore && statusBar.show(snapshot.board),
    ]);
    if (thisLoad !== latestLoad) return;
    hasFailed = false;
    showStanding(place);
    lookAgainIn(snapshot.board ? LOOK_AGAIN_MS : LOOK_AGAIN_SOON_MS);
  } catch (error) {
    if (thisLoad === latestLoad) showFailure(error);
  }
}

async function show(snapshot, place) {
  const { board, missingProject } = snapshot;
  showScreen(board ? "workspace" : missingProject ? "no-project" : "welcome");
  showHeader(snapshot);
  followProject(board);
  if (!board) return;
  if (!place.project && !place.task) {
    amendPlace({ project: board.identifier }); // so that a refresh cannot choose another
    sidebar.expect(currentPlace());
  }
  // The panel goes first, since it takes room from the graph.
  const lists = Promise.all([panel.show(snapshot, place), sidebar.show(snapshot, place)]);
  stage.show(snapshot);
  await lists;
}

function showStanding(place) {
  const { board, task } = shown;
  showNotice(board && place.task && !task && `There is no task ${place.task}.`);
  showLiveness();
}

function showLiveness() {
  showConnection(following?.isOpen && !hasFailed, following?.isOpen !== undefined);
}

function showFailure(error) {
  if (!(error instanceof ApiError)) throw error;
  if (error.code === "UNAUTHENTICATED") return askForToken(error);
  hasFailed = true;
  showLiveness();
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
  for (const stop of following?.stops ?? []) stop();
  following = board && { id: board.id, stops: [watchEvents(board.id), watchRuns(board.id)] };
  showLiveness();
}

function watchEvents(id) {
  const request = () => ({ query: EVENTS, variables: { id, after: shown.board.revision } });
  return follow(request, {
    onChange: refresh,
    onConnection(isOpen) {
      following.isOpen = isOpen;
      showLiveness();
    },
  });
}

function lookAgainIn(ms) {
  clearTimeout(nextLook);
  nextLook = setTimeout(refresh, ms);
}

addEventListener("beforeunload", (event) => isAnythingTyped() && event.preventDefault());
byId("sign-in").addEventListener("submit", (event) => {
  event.preventDefault();
  saveToken(byId("token").value.trim());
  byId("token").value = byId("token-problem").textContent = "";
  load();
});
byId("sign-out").addEventListener("click", signOut);
asked.listen((detail) => (detail?.isOutdated ? reload() : load()));
wrote.listen((lines) => {
  showToast(lines);
  reload();
});
followLinks();
startTheme(() => stage.restyle());
byId("token-problem").textContent = (await signInUnasked()) ?? "";
load();
