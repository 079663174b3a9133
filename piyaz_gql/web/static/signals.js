// How the parts of the page tell the app that it has something to do.

function signal() {
  const listeners = [];
  return {
    listen: (listener) => listeners.push(listener),
    send: (detail) => listeners.forEach((listener) => listener(detail)),
  };
}

/**
 * The reader asked for something that may not be loaded: a place, a page, a search, a fold.
 * With `{ isOutdated: true }`, what is loaded is known to be behind the server.
 */
export const asked = signal();

/** A write went through. It carries the lines to tell the reader. */
export const wrote = signal();

/** A write was refused for the ring that it would close. It carries `{ refs, isEdge }`. */
export const refusedRing = signal();
