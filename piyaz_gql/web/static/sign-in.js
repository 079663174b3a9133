// @ts-check
// Signs in from the link that `piyaz-gql serve` prints, which holds a code that works once.

import { postJson, savedAuthorization, saveToken } from "./client.js";

const codeInAddress = () => new URLSearchParams(location.hash.slice(1)).get("signin");

/** Resolves to why the link did not work, if that leaves the reader signed out. */
export async function signInFromLink() {
  // A link that is pasted over the same address loads nothing by itself.
  addEventListener("hashchange", () => codeInAddress() && location.reload());
  const code = codeInAddress();
  if (!code) return null;
  history.replaceState(null, "", location.pathname + location.search);
  const { token, errors } = await postJson("/signin", { code });
  if (token) saveToken(token);
  return savedAuthorization().Authorization ? null : errors?.[0].message;
}
