// Starts GraphiQL on this server.

import { post, savedAuthorization, subscribe } from "./client.js";
import { EXAMPLES } from "./graphiql-examples.js";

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

const pageLink = React.createElement("a", { href: "/", className: "graphiql-logo-link" }, "Graph page");

ReactDOM.createRoot(document.getElementById("graphiql")).render(
  React.createElement(
    GraphiQL,
    { fetcher, defaultTabs: EXAMPLES.map((query) => ({ query })) },
    React.createElement(GraphiQL.Logo, null, pageLink),
  ),
);
