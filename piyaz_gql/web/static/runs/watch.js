// @ts-check
// Runs change without an event of the project, so what shows them is refreshed apart from the rest.

import { ApiError } from "../client.js";
import { coalesced, follow } from "../live.js";

const RUNS = "subscription Runs($id: ID!) { runs(projectId: $id) { id } }";
// A runner that pauses or falls silent changes no run.
const LOOK_AGAIN_MS = 10_000;

const views = new Map();

const refresh = coalesced(async () => {
  const inSight = [...views].filter(([container]) => container.checkVisibility());
  await Promise.all(inSight.map(([, show]) => show())).catch(ignoreOutage);
});

/** Calls `show` whenever runs may have changed, while `container` is in sight. */
export function keepCurrent(container, show) {
  views.set(container, show);
}

/** Returns a function that stops. */
export function watchRuns(id) {
  const timer = setInterval(refresh, LOOK_AGAIN_MS);
  const stop = follow(() => ({ query: RUNS, variables: { id } }), { onChange: refresh });
  return () => {
    clearInterval(timer);
    stop();
  };
}

/** The page's own loading tells the reader when the server is away, and the next look mends it. */
export function ignoreOutage(error) {
  if (!(error instanceof ApiError)) throw error;
}
