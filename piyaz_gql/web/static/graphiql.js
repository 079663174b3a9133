// Starts GraphiQL on this server.

import { post, savedAuthorization, subscribe } from "./client.js";
import { EXAMPLES } from "./graphiql-examples.js";

const DEFAULT_TABS = EXAMPLES.map((query) => ({ query }));

function fetcher(request, { headers, documentAST } = {}) {
  // The Headers pane wins over a token that was given to the graph page.
  const sent = new Headers(savedAuthorization());
  for (const [name, value] of Object.entries(headers ?? {})) sent.set(name, value);
  if (!isSubscription(request, documentAST)) return post(request, sent);
  return {
    subscribe: (observer) => ({
      unsubscribe: subscribe(request, Object.fromEntries(sent), {
        onResult: (result) => observer.next(result),
        onEnd: (errors) => {
          if (errors) observer.next({ errors });
          observer.complete();
        },
      }),
    }),
  };
}

function isSubscription({ operationName }, document) {
  const operations = document?.definitions.filter((definition) => definition.operation) ?? [];
  const chosen = operations.find(({ name }) => name?.value === operationName) ?? operations[0];
  return chosen?.operation === "subscription";
}

/** The first context or overview in a response. As a JSON string it is hard to read. */
function markdownIn(value) {
  if (!value || typeof value !== "object") return undefined;
  const own = value.markdown ?? value.overview;
  return typeof own === "string" ? own : Object.values(value).map(markdownIn).find(Boolean);
}

function Explorer() {
  const { createElement: create, useCallback, useState } = React;
  const [markdown, setMarkdown] = useState();
  const onTabChange = useCallback(({ tabs, activeTabIndex }) => {
    const { response } = tabs[activeTabIndex];
    setMarkdown(response?.startsWith("{") ? markdownIn(JSON.parse(response).data) : undefined);
  }, []);
  return create(
    GraphiQL,
    { fetcher, defaultTabs: DEFAULT_TABS, onTabChange },
    create(
      GraphiQL.Logo,
      null,
      create("a", { href: "/", className: "graphiql-logo-link" }, "Graph page"),
    ),
    markdown &&
      create(GraphiQL.Footer, null, create("pre", { id: "markdown", tabIndex: 0 }, markdown)),
  );
}

ReactDOM.createRoot(document.getElementById("graphiql")).render(React.createElement(Explorer));
