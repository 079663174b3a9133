// Runs subscriptions beside GraphiQL, which has room for one operation and one result at a time.

import { subscribe } from "../subscribe.js";
import { counted } from "../words.js";

const { createElement: create, useSyncExternalStore } = React;
const MOST_RESULTS = 200;
const DRAW_EVERY_MS = 200;
// The protocol does not say that a subscription has begun, only that one has failed.
const TIME_TO_FAIL_MS = 1000;
const STARTED = { subscribed: "Its events are listed below, whichever tab is open." };

let feeds = [];
let started = 0;
let nextDraw;
const listeners = new Set();

/** A replay brings thousands of events at once, so drawing does not follow each. */
function replaceFeeds(next) {
  feeds = next;
  nextDraw ??= setTimeout(() => {
    nextDraw = null;
    for (const listener of listeners) listener();
  }, DRAW_EVERY_MS);
}

function watchFeeds(listener) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

function close(feed) {
  feed.stop();
  replaceFeeds(feeds.filter(({ id }) => id !== feed.id));
}

/** Starts a subscription, in place of the very same one. Resolves to what its tab shows. */
export function startFeed(request, headers) {
  const id = ++started;
  const [name, key] = [request.operationName ?? `Subscription ${id}`, JSON.stringify(request)];
  const change = (changed) =>
    replaceFeeds(feeds.map((feed) => (feed.id === id ? { ...feed, ...changed(feed) } : feed)));
  feeds.filter((feed) => feed.key === key).forEach(close);

  return new Promise((resolve) => {
    const stop = subscribe(request, headers, {
      onOpen: () => setTimeout(resolve, TIME_TO_FAIL_MS, STARTED),
      onResult(result) {
        resolve(STARTED);
        change(({ count, results }) => ({
          count: count + 1,
          results: [result, ...results].slice(0, MOST_RESULTS),
        }));
      },
      onEnd(errors) {
        change(() => ({ hasEnded: true, problem: errors?.[0].message }));
        resolve({ errors });
      },
    });
    replaceFeeds([...feeds, { id, key, name, stop, count: 0, results: [] }]);
  });
}

export const useHasFeeds = () => useSyncExternalStore(watchFeeds, () => feeds.length > 0);

export function Feeds() {
  return useSyncExternalStore(watchFeeds, () => feeds).map((feed) =>
    create(Feed, { key: feed.id, feed }),
  );
}

function Feed({ feed }) {
  const { name, count, results, hasEnded, problem } = feed;
  const standing = `${hasEnded ? "Ended" : "Running"} · ${counted(count, "event")}, newest first`;
  const item = (result, place) =>
    create("li", { key: count - place }, JSON.stringify(result, null, 1).replace(/\n */g, " "));
  return create(
    "section",
    { className: "feed", "aria-label": name },
    create(
      "header",
      null,
      create("strong", null, name),
      create("span", null, standing),
      create(
        "button",
        { className: "graphiql-button", onClick: () => close(feed) },
        hasEnded ? "Close" : "Stop",
      ),
    ),
    problem && create("p", { role: "alert" }, problem),
    create("ol", { reversed: true, start: count, tabIndex: 0 }, results.map(item)),
  );
}
