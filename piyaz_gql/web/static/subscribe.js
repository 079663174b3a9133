// @ts-check
// Subscribes to the GraphQL API, over WebSocket.

const { createClient, CloseCode } = graphqlWs;

/** Runs one subscription on its own socket. Returns a function that stops it without `onEnd`. */
export function subscribe(request, headers, { onOpen, onResult, onEnd }) {
  let isStopped = false;
  const end = (errors) => isStopped || onEnd(errors);
  const client = createClient({
    url: `${location.origin.replace(/^http/, "ws")}/graphql`,
    connectionParams: headers,
    retryAttempts: 0,
    on: { connected: () => isStopped || onOpen() },
  });
  const stop = client.subscribe(request, {
    next: onResult,
    error: (cause) => end(Array.isArray(cause) ? cause : [errorOf(cause)]),
    complete: () => end(undefined),
  });
  return () => {
    isStopped = true;
    stop();
  };
}

function errorOf({ code, reason = "" }) {
  if (!code) return { message: "The server cannot be reached." };
  if (code !== CloseCode.Forbidden)
    return { message: `The connection closed (${code}). ${reason}`.trim() };
  return {
    message: "The token is missing, revoked or not known here.",
    extensions: { code: "UNAUTHENTICATED" },
  };
}
