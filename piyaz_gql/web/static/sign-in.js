// @ts-check
// Signs in without typing: from the link that `piyaz-gql serve` prints, or from another open tab.

import { postJson, savedToken, saveToken } from "./client.js";

// Each tab keeps the token for itself, so that none is left once they are all closed.
const otherTabs = new BroadcastChannel("piyaz-gql.token");
const codeInAddress = () => new URLSearchParams(location.hash.slice(1)).get("signin");

let hasAsked = false;

otherTabs.addEventListener("message", ({ data }) => {
  if (data.isSignedOut) saveToken(null);
  else if (data.isWanted && savedToken()) otherTabs.postMessage({ token: savedToken() });
  else if (data.token && hasAsked && !savedToken()) {
    saveToken(data.token);
    location.reload();
  }
});

// A link that is pasted over the same address loads nothing by itself.
addEventListener("hashchange", () => codeInAddress() && location.reload());

/** Resolves to why the link did not work, if that leaves the reader signed out. */
export async function signInUnasked() {
  const problem = await tradeCode();
  if (savedToken()) return null;
  hasAsked = true;
  otherTabs.postMessage({ isWanted: true });
  return problem;
}

async function tradeCode() {
  const code = codeInAddress();
  if (!code) return null;
  history.replaceState(null, "", location.pathname + location.search);
  const { token, errors } = await postJson("/signin", { code });
  if (token) saveToken(token);
  return errors?.[0].message;
}

export function signOut() {
  saveToken(null);
  otherTabs.postMessage({ isSignedOut: true });
  location.reload();
}
