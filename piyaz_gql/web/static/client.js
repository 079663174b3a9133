// Talks to the GraphQL API, over HTTP and WebSocket.

const ENDPOINT = "/graphql";
const TOKEN_KEY = "piyaz-gql.token";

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

export async function post(request, extraHeaders) {
  const headers = new Headers(extraHeaders);
  headers.set("Content-Type", "application/json");
  try {
    const response = await fetch(ENDPOINT, {
      method: "POST",
      headers,
      body: JSON.stringify(request),
    });
    return await response.json();
  } catch {
    return { errors: [{ message: "The server cannot be reached." }] };
  }
}

export async function query(document, variables = {}) {
  const { data, errors } = await post({ query: document, variables }, savedAuthorization());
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
  socket.onclose = ({ code, reason }) => end([{ message: `The socket closed: ${code} ${reason}` }]);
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
