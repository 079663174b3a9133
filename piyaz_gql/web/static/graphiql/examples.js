// The tabs that GraphiQL opens on. Each works on the example project.

export const EXAMPLES = [
  `# What a coding agent is told before it starts SHOP-9.
# Press Ctrl-Enter to run it. SHOP is the example project,
# which \`piyaz-gql serve --example\` loads.
#
# \`piyaz-gql open\` signs you in. To use another token,
# put this under Headers:
#   {"Authorization": "Bearer TOKEN"}
query Briefing {
  task(id: "SHOP-9") {
    title
    state
    context(depth: AGENT) {
      markdown
    }
  }
}
`,
  `# What can start now, and what holds up the rest.
query NextUp {
  project(id: "SHOP") {
    progress { total done percent }
    ready { nodes { ref title priority } }
    blocked {
      nodes {
        ref
        title
        blockers { nodes { ref state } }
      }
    }
    criticalPath { tasks { nodes { ref title } } }
  }
}
`,
  `# What waits on SHOP-7, and why.
query Impact {
  task(id: "SHOP-7") {
    edges { nodes { statement note } }
    downstream { nodes { hops task { ref title state } } }
  }
}
`,
  `# SHOP-10 already depends on SHOP-9, so this edge would
# close a ring. A preview checks it and writes nothing.
mutation Ring {
  planApply(
    input: {
      projectId: "SHOP"
      preview: true
      edges: [{
        sourceTaskId: "SHOP-9"
        targetTaskId: "SHOP-10"
        edgeType: DEPENDS_ON
        note: "Reads the payment's receipt number"
      }]
    }
  ) {
    userErrors { code message cycle }
  }
}
`,
  `# Replays the history, then lists each event as it happens.
# It keeps running while you work in another tab.
subscription Events {
  events(projectId: "SHOP", afterRevision: 0) {
    revision
    type
    summary
  }
}
`,
];
