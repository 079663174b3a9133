// Follows a subscription, and reconnects by itself.

import { savedAuthorization } from "./client.js";
import { subscribe } from "./subscribe.js";

const FIRST_RETRY_MS = 500;
const LONGEST_RETRY_MS = 8000;
const GATHER_MS = 150;
const REST_MS = 1000;
const TYPING_PAUSE_MS = 200;

/** Calls `onChange` whenever `request()` has news, or may have. Returns a function that stops. */
export function follow(request, { onChange, onConnection = undefined }) {
  let retryMs = FIRST_RETRY_MS;
  let stop;

  function connect() {
    const started = Date.now();
    stop = subscribe(request(), savedAuthorization(), {
      onOpen: () => onConnection?.(true),
      onResult: onChange,
      onEnd() {
        onConnection?.(false);
        onChange(); // a query will tell whether the token, the project or the server has gone
        if (Date.now() - started > LONGEST_RETRY_MS) retryMs = FIRST_RETRY_MS;
        const timer = setTimeout(connect, retryMs);
        stop = () => clearTimeout(timer);
        retryMs = Math.min(2 * retryMs, LONGEST_RETRY_MS);
      },
    });
  }

  connect();
  return () => stop();
}

/** Turns any burst of calls into runs of `work` that never overlap and have a rest between them. */
export function coalesced(work) {
  const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  let isWanted = false;
  let isBusy = false;
  return async () => {
    isWanted = true;
    if (isBusy) return;
    isBusy = true;
    try {
      await sleep(GATHER_MS);
      while (isWanted) {
        isWanted = false;
        await work();
        await sleep(REST_MS);
      }
    } finally {
      isBusy = false;
    }
  };
}

/** Runs `work` once the reader has stopped typing. */
export function afterPause(work) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(work, TYPING_PAUSE_MS);
  };
}
