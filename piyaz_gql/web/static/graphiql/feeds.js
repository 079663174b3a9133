// Runs subscriptions beside GraphiQL, which has room for one operation and one result at a time.

import { subscribe } from "../client.js";
import { counted } from "../words.js";

const { createElement: create, useSyncExternalStore } = React;
const MOST_RESULTS = 200;
const STARTED = { subscribed: "Its events are listed below, whichever tab is open." };

let feeds = [];
let started = 0;
const listeners = new Set();

function replaceFeeds(next) {
  feeds = next;
  for (const listener of listeners) listener();
}

function watchFeeds(listener) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

function close(feed) {
  feed.stop();
  replaceFeeds(feeds.filter(({ id }) => id !== feed.id));
}

/** Starts a subscription, in place of one with the same name. Resolves to what its tab shows. */
export function startFeed(request, headers) {
  const [id, name] = [++started, request.operationName ?? "Subscription"];
  const change = (changed) =>
    replaceFeeds(feeds.map((feed) => (feed.id === id ? { ...feed, ...changed(feed) } : feed)));
  feeds.filter((feed) => feed.name === name).forEach(close);

  return new Promise((resolve) => {
    const stop = subscribe(request, headers, {
      onOpen: () => resolve(STARTED),
      onResult: (result) =>
        change(({ count, results }) => ({
          count: count + 1,
          results: [JSON.stringify(result, null, 1), ...results].slice(0, MOST_RESULTS),
        })),
      onEnd(errors) {
        change(() => ({ hasEnded: true, problem: errors?.[0].message }));
        resolve({ errors });
      },
    });
    replaceFeeds([...feeds, { id, name, stop, count: 0, results: [] }]);
  });
}

export function useFeeds() {
  return useSyncExternalStore(watchFeeds, () => feeds).map((feed) =>
    create(Feed, { key: feed.id, feed }),
  );
}

function Feed({ feed }) {
  const { name, count, results, hasEnded, problem } = feed;
  const standing = `${hasEnded ? "Ended" : "Running"} · ${counted(count, "event")}, newest first`;
  const item = (text, place) => create("li", { key: count - place }, text.replace(/\n */g, " "));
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
