// Talks to the GraphQL API, over HTTP.

import { forPeople } from "./words.js";

const TOKEN_KEY = "piyaz-gql.token";
const PATIENCE_MS = { first: 15_000, longest: 60_000 };

let patienceMs = PATIENCE_MS.first;

export class ApiError extends Error {
  constructor({ message, extensions }) {
    super(forPeople(message));
    this.code = extensions?.code;
  }
}

export function saveToken(token) {
  if (token) sessionStorage.setItem(TOKEN_KEY, token);
  else sessionStorage.removeItem(TOKEN_KEY);
}

export const savedToken = () => sessionStorage.getItem(TOKEN_KEY);

export function savedAuthorization() {
  const token = savedToken();
  return token ? { Authorization: `Bearer ${token}` } : {};
}

export const post = (request, headers, signal) => postJson("/graphql", request, headers, signal);

export async function postJson(path, body, extraHeaders = {}, signal = undefined) {
  const headers = new Headers(extraHeaders);
  headers.set("Content-Type", "application/json");
  try {
    const response = await fetch(path, {
      method: "POST",
      headers,
      body: JSON.stringify(body),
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
