"""A client of the public API, with shorthand for what most tests need."""

import json
import re
from itertools import count, pairwise
from uuid import uuid4

import httpx
from prometheus_client.parser import text_string_to_metric_families

NOTE = "Reads the table that it creates"

TASK = """ref id title description status state priority estimate category tags files assignees
  acceptanceCriteria { id text checked } decisions { id text } links { kind url } prUrl externalId
  implementationPlan executionRecord handoverNote version attempts stale claim { worker expired }"""
_EDGE = "edge { id edgeType note statement } nowReady { ref }"
_HINTS = "hints { code message taskRefs }"
_PROJECT = "project { id identifier title description status categories revision }"
_DELETED = f"deleted taskCount edgeCount {_HINTS}"
_CLAIM = f"claimToken task {{ {TASK} }} {_HINTS}"
_QUESTION = f"question {{ {TASK} }} nowReady {{ ref }} {_HINTS}"
SELECTIONS = {
    "projectCreate": _PROJECT,
    "projectUpdate": _PROJECT,
    "projectDelete": _DELETED,
    "taskCreate": f"task {{ {TASK} }} nowReady {{ ref }} {_HINTS}",
    "taskUpdate": f"task {{ {TASK} }} nowReady {{ ref }} {_HINTS}",
    "taskDelete": _DELETED,
    **dict.fromkeys(
        ("taskTell", "taskRedo", "taskRevert", "taskAcknowledge"),
        f"task {{ {TASK} }} nowReady {{ ref }} {_HINTS}",
    ),
    "taskShip": "taskRefs",
    "edgeCreate": _EDGE,
    "edgeUpdate": _EDGE,
    "edgeRemove": _EDGE,
    "planApply": "created { key task { ref } } edgeCount",
    "claimAcquire": _CLAIM,
    "claimRenew": _CLAIM,
    "claimRelease": _CLAIM,
    "questionAsk": _QUESTION,
    "questionAnswer": _QUESTION,
    "reviewSubmit": f"task {{ {TASK} }} nowReady {{ ref }} {_HINTS}",
    "projectRedact": "redacted occurrences taskRefs",
    "tokenCreate": "secret token { name role projects }",
    "tokenRenew": "token { name }",
    "tokenRevoke": "token { name }",
}
_MARKS = {"x": "CANCELLED", "done": "DONE"}
_names = count()


def unique(prefix="T"):
    return f"{prefix}{uuid4().hex[:6].upper()}{next(_names) % 1000}"


def refs(page):
    return [node["ref"] for node in (page["nodes"] if isinstance(page, dict) else page)]


def codes(payload, key="userErrors"):
    return [item["code"] for item in payload[key]]


class Api:
    def __init__(self, url, token=None):
        self.url, self.token = url, token
        self.headers = {"Authorization": f"Bearer {token}"} if token else {}
        # Loading certificates is slow, and loopback has no use for them.
        self.http = httpx.Client(
            base_url=url,
            headers=self.headers,
            timeout=120,
            verify=False,
            limits=httpx.Limits(max_connections=None),
        )

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.http.close()

    def post(self, document, **variables):
        return self.http.post("/graphql", json={"query": document, "variables": variables})

    def query(self, document, **variables):
        body = self.post(document, **variables).json()
        assert "errors" not in body, body["errors"]
        return body["data"]

    def error(self, document, **variables):
        """The code and message of a query that must fail."""
        error = self.post(document, **variables).json()["errors"][0]
        return error["extensions"]["code"], error["message"]

    def attempt(self, mutation, select=None, /, **given):
        """The payload, whether or not the mutation was refused."""
        return self.query(mutation_text(mutation, select), input=given)[mutation]

    def do(self, mutation, select=None, /, **given):
        payload = self.attempt(mutation, select, **given)
        assert payload["userErrors"] == [], payload["userErrors"]
        return payload

    def refused(self, mutation, /, **given):
        """The one code that the mutation is refused with."""
        (code,) = set(codes(self.attempt(mutation, **given)))
        return code

    def new_project(self, **given):
        given = {"title": "A project", "identifier": unique(), **given}
        return self.do("projectCreate", **given)["project"]["identifier"]

    def new_task(self, project, title="A task", needs=(), **fields):
        edges = [{"targetTaskId": target, "note": NOTE} for target in needs]
        task = {"title": title, "dependsOn": edges, **fields}
        return self.do("taskCreate", "task { ref }", projectId=project, task=task)["task"]["ref"]

    def update(self, ref, **changes):
        return self.do("taskUpdate", taskId=ref, **changes)

    def link(self, source, target, edge_type="DEPENDS_ON", note=NOTE):
        return self.do("edgeCreate", **edge(source, target, edge_type, note))["edge"]

    def claim(self, project, worker="worker", **given):
        return self.do("claimAcquire", projectId=project, worker=worker, **given)

    def graph(self, notation, **families):
        """A new project from text like "A>B(x)>C(done) D>B". Returns it, and refs by name.

        P="C D" makes P the parent of C and D.
        """
        tasks, edges = {}, []
        for chain in " ".join([notation, *families, *families.values()]).split():
            names = []
            for name, mark in re.findall(r"(\w+)(?:\((\w+)\))?", chain):
                task = tasks.setdefault(name, {"title": f"Task {name}"})
                if mark:
                    task["status"] = _MARKS.get(mark, mark.upper())
                names.append(name)
            edges += [edge(a, b, note=f"Edge note {a}{b}") for a, b in pairwise(names)]
        for parent, children in families.items():
            for name in re.findall(r"(?<![(\w])\w+", children):
                tasks[name]["parentId"] = parent
        project = self.new_project()
        return project, self.plan(project, tasks, edges)

    def plan(self, project, tasks, edges=()):
        entries = [{"key": key, "task": task} for key, task in tasks.items()]
        created = self.do("planApply", projectId=project, tasks=entries, edges=list(edges))
        return {entry["key"]: entry["task"]["ref"] for entry in created["created"]}

    def task(self, ref, select=TASK):
        return self.query(f"query($id: ID!) {{ task(id: $id) {{ {select} }} }}", id=ref)["task"]

    def project(self, key, select):
        document = f"query($id: ID!) {{ project(id: $id) {{ {select} }} }}"
        return self.query(document, id=key)["project"]

    def states(self, task):
        """By the names that `graph` returned."""
        return {name: self.task(ref, "state")["state"] for name, ref in task.items()}

    def revision(self, project):
        return self.project(project, "revision")["revision"]

    def every(self, project, field, select, arguments="", first=250):
        """All the nodes of one of a project's lists."""
        nodes, after = [], "null"
        while after:
            asked = f"{field}(first: {first}, after: {after}, {arguments})"
            parts = f"nodes {{ {select} }} pageInfo {{ hasNextPage endCursor }}"
            page = self.project(project, f"{asked} {{ {parts} }}")[field]
            nodes += page["nodes"]
            after = page["pageInfo"]["hasNextPage"] and f'"{page["pageInfo"]["endCursor"]}"'
        return nodes

    def events(self, project):
        """Oldest first."""
        select = "revision type taskRef targetTaskRef field before after worker actor"
        return self.every(project, "history", select)[::-1]

    def context(self, ref, depth="AGENT", max_bytes=32000):
        parts = (
            "markdown revision sections { kind markdown } omissions { section taskRef what count }"
        )
        return self.task(ref, f"context(depth: {depth}, maxBytes: {max_bytes}) {{ {parts} }}")[
            "context"
        ]

    def post_mcp(self, method, **parameters):
        body = {"jsonrpc": "2.0", "id": 1, "method": method, "params": parameters}
        headers = {"Accept": "application/json", "Content-Type": "application/json"}
        return self.http.post("/mcp", content=json.dumps(body), headers=headers)

    def post_tool(self, name, /, **arguments):
        return self.post_mcp("tools/call", name=f"piyaz_{name}", arguments=arguments)

    def tools(self):
        return self.post_mcp("tools/list").json()["result"]["tools"]

    def tool(self, name, /, **arguments):
        result = self.post_tool(name, **arguments).json()["result"]
        assert not result["isError"], result
        return result["content"][0]["text"]

    def tool_error(self, name, /, **arguments):
        result = self.post_tool(name, **arguments).json()["result"]
        assert result["isError"], result
        return result["content"][0]["text"]

    def import_file(self, content, **parameters):
        return self.http.post("/import", content=content, params=parameters)

    def export(self, project):
        return self.http.get(f"/export/{project}").raise_for_status().content

    def metric(self, name):
        """Its samples, by their label values."""
        families = text_string_to_metric_families(self.http.get("/metrics").text)
        samples = (s for family in families for s in family.samples if s.name == name)
        return {" ".join(sample.labels.values()): sample.value for sample in samples}


def mutation_text(mutation, select=None):
    input_type = f"{mutation[0].upper()}{mutation[1:]}Input!"
    fields = f"{select or SELECTIONS[mutation]} userErrors {{ code message field cycle }}"
    return f"mutation($input: {input_type}) {{ {mutation}(input: $input) {{ {fields} }} }}"


def edge(source, target, edge_type="DEPENDS_ON", note=NOTE):
    return {"sourceTaskId": source, "targetTaskId": target, "edgeType": edge_type, "note": note}
