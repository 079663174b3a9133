// Starts GraphiQL on this server.

import { post, saveToken, savedAuthorization } from "../client.js";
import { signInUnasked, signOut } from "../sign-in.js";
import { EXAMPLES } from "./examples.js";
import { Feeds, startFeed, useHasFeeds } from "./feeds.js";
import { storage } from "./storage.js";

const { createElement: create, useCallback, useMemo, useState } = React;
const DEFAULT_TABS = EXAMPLES.map((query) => ({ query }));
const BEARER_IN_HEADERS = /"authorization"\s*:\s*"bearer +([!#-~]+)"/i;

function send(request, { headers, documentAST } = {}) {
  // The Headers pane wins over the token that signed in.
  const sent = new Headers(savedAuthorization());
  for (const [name, value] of Object.entries(headers ?? {})) {
    try {
      sent.set(name, value);
    } catch {
      const message = `The header ${name} cannot be sent. Look for a curly quote or a stray character.`;
      return { errors: [{ message }] };
    }
  }
  return isSubscription(request, documentAST)
    ? startFeed(request, Object.fromEntries(sent))
    : post(request, sent);
}

function isSubscription({ operationName }, document) {
  const operations = document?.definitions.filter((definition) => definition.operation) ?? [];
  const chosen = operations.find(({ name }) => name?.value === operationName) ?? operations[0];
  return chosen?.operation === "subscription";
}

/** Keeps a token that the server accepts, for every tab and for Docs. Says whether it did. */
async function signIn(headersText) {
  const token = headersText.match(BEARER_IN_HEADERS)?.[1];
  const Authorization = `Bearer ${token}`;
  if (!token || Authorization === savedAuthorization().Authorization) return false;
  const { errors } = await post({ query: "{ __typename }" }, { Authorization });
  if (!errors) saveToken(token);
  return !errors;
}

/** The first context, overview or digest in a response. As a JSON string it is hard to read. */
function markdownIn(value) {
  if (!value || typeof value !== "object") return undefined;
  const own = value.markdown ?? value.overview ?? value.digest;
  return typeof own === "string" ? own : Object.values(value).map(markdownIn).find(Boolean);
}

/** GraphiQL has no setting for this. An entry that kept its headers would sign their token in. */
function HistoryWithoutHeaders() {
  const history = GraphiQL.React.useHistoryContext();
  const { addToHistory } = history;
  useMemo(() => {
    history.addToHistory = (entry) => addToHistory({ ...entry, headers: undefined });
  }, [history]);
  return null;
}

function Explorer({ linkProblem }) {
  const [markdown, setMarkdown] = useState();
  const [authorization, setAuthorization] = useState(savedAuthorization().Authorization);
  const hasFeeds = useHasFeeds();
  // Given a new fetcher, GraphiQL asks for the schema again.
  const fetcher = useCallback((...given) => send(...given), [authorization]);
  const onEditHeaders = useCallback(async (text) => {
    if (await signIn(text)) setAuthorization(savedAuthorization().Authorization);
  }, []);
  const onTabChange = useCallback(({ tabs, activeTabIndex }) => {
    const { response } = tabs[activeTabIndex];
    setMarkdown(response?.startsWith("{") ? markdownIn(JSON.parse(response).data) : undefined);
  }, []);

  const text = markdown && create("pre", { id: "markdown", tabIndex: 0 }, markdown);
  return create(
    GraphiQL,
    {
      fetcher,
      storage,
      shouldPersistHeaders: false,
      defaultTabs: DEFAULT_TABS,
      response: linkProblem ?? undefined,
      onEditHeaders,
      onTabChange,
    },
    create(
      GraphiQL.Logo,
      null,
      create(HistoryWithoutHeaders),
      authorization &&
        create("button", { className: "graphiql-button", onClick: signOut }, "Forget token"),
      " ",
      create("a", { href: "/", className: "graphiql-logo-link" }, "Graph page"),
    ),
    (text || hasFeeds) &&
      create(GraphiQL.Footer, null, create("div", { id: "below" }, create(Feeds), text)),
  );
}

const linkProblem = await signInUnasked();
ReactDOM.createRoot(document.getElementById("graphiql")).render(create(Explorer, { linkProblem }));
