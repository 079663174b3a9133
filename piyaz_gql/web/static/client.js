// Talks to the GraphQL API, over HTTP and WebSocket.

const ENDPOINT = "/graphql";
const TOKEN_KEY = "piyaz-gql.token";
const PATIENCE_MS = { first: 15_000, longest: 60_000 };
const TOKEN_REFUSED = 4403; // the protocol's code for a refused connection_init

let patienceMs = PATIENCE_MS.first;

export class ApiError extends Error {
  constructor({ message, extensions }) {
    super(message);
    this.code = extensions?.code;
  }
}

export function saveToken(token) {
  if (token) sessionStorage.setItem(TOKEN_KEY, token);
  else sessionStorage.removeItem(TOKEN_KEY);
}

export function savedAuthorization() {
  const token = sessionStorage.getItem(TOKEN_KEY);
  return token ? { Authorization: `Bearer ${token}` } : {};
}

export async function post(request, extraHeaders, signal) {
  const headers = new Headers(extraHeaders);
  headers.set("Content-Type", "application/json");
  try {
    const response = await fetch(ENDPOINT, {
      method: "POST",
      headers,
      body: JSON.stringify(request),
      signal,
    });
    return await response.json();
  } catch {
    const message = signal?.aborted
      ? "The server did not answer in time."
      : "The server cannot be reached.";
    return { errors: [{ message }] };
  }
}

export async function query(document, variables = {}) {
  const request = { query: document, variables };
  const patience = new AbortController();
  const timer = setTimeout(() => patience.abort(), patienceMs);
  const { data, errors } = await post(request, savedAuthorization(), patience.signal);
  clearTimeout(timer);
  // A line that is only slow must get through in the end.
  if (patience.signal.aborted) patienceMs = Math.min(2 * patienceMs, PATIENCE_MS.longest);
  if (errors) throw new ApiError(errors[0]);
  return data;
}

/** Runs one subscription on its own socket. Returns a function that stops it without `onEnd`. */
export function subscribe(request, headers, { onOpen, onResult, onEnd }) {
  const url = location.origin.replace(/^http/, "ws") + ENDPOINT;
  const socket = new WebSocket(url, "graphql-transport-ws");
  const send = (message) => socket.send(JSON.stringify(message));
  const stop = () => {
    socket.onopen = socket.onmessage = socket.onclose = null;
    socket.close();
  };
  const end = (errors) => {
    stop();
    onEnd(errors);
  };

  socket.onopen = () => send({ type: "connection_init", payload: headers });
  socket.onclose = (closing) => end([errorOf(closing)]);
  socket.onmessage = ({ data }) => {
    const { type, payload } = JSON.parse(data);
    if (type === "connection_ack") {
      send({ type: "subscribe", id: "1", payload: request });
      onOpen?.();
    } else if (type === "ping") send({ type: "pong" });
    else if (type === "next") onResult(payload);
    else if (type === "error" || type === "complete") end(payload);
  };
  return stop;
}

function errorOf({ code, reason }) {
  if (code !== TOKEN_REFUSED)
    return { message: `The connection closed (${code}). ${reason}`.trim() };
  return {
    message: "The token is missing, revoked or not known here.",
    extensions: { code: "UNAUTHENTICATED" },
  };
}
