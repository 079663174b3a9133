"""Edits a graph at random through the API, and after each step compares every analysis."""

import networkx as nx
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)
from support.client import codes, edge
from support.oracle import PRIORITIES, WEIGHTS, Oracle

STATUSES = ["PLANNED", "CANCELLED", "DONE", "IN_PROGRESS", "CANCELLED", "DRAFT", "IN_REVIEW"]
FIELDS = st.fixed_dictionaries(
    {
        "status": st.sampled_from(STATUSES),
        "priority": st.sampled_from(PRIORITIES),
        "estimate": st.sampled_from([None, 0.5, 2, 3]),
    }
)
PICK = st.integers(0, 1000)
REACH = "nodes { hops task { ref } }"
PATH = "length tasks { nodes { ref } }"
PATHS = " ".join(f"{by}: criticalPath(by: {by}) {{ {PATH} }}" for by in WEIGHTS)
EVERYTHING = f"""
  progress {{ total done cancelled inProgress inReview ready blocked percent }}
  ready {{ nodes {{ ref }} }} blocked {{ nodes {{ ref }} }} edges(first: 0) {{ totalCount }}
  executionOrder {{ nodes {{ wave task {{ ref }} }} }}
  {PATHS}
  tasks {{ nodes {{ ref state stale blockers {{ nodes {{ ref }} }}
    upstream {{ {REACH} }} downstream {{ {REACH} }} near: upstream(maxHops: 2) {{ {REACH} }}
    context(depth: PLANNING) {{ sections {{ kind markdown }} }} }} }}"""


def number(node):
    return int(node["ref"].split("-")[1])


def numbers(page):
    return [number(node) for node in page["nodes"]]


def pairs(page, key):
    return [(node[key], number(node["task"])) for node in page["nodes"]]


class Editing(RuleBasedStateMachine):
    def __init__(self, api):
        super().__init__()
        self.api, self.project = api, api.new_project()
        self.graph, self.disturbed = Oracle(), set()

    def pick(self, choice):
        return sorted(self.graph)[choice % len(self.graph)]

    def ref(self, task):
        return f"{self.project}-{task}"

    def after(self, before, result=None, subject=None):
        """Follows what a write does to the tasks around it."""
        for task in set(before) & set(self.graph):
            if before.prerequisites(task) != self.graph.prerequisites(task):
                self.disturbed.add(task)
        if result:
            newly = [t for t in self.graph.in_state("READY") if before.state(t) != "READY"]
            assert [number(t) for t in result["nowReady"]] == [t for t in newly if t != subject]

    @initialize(
        tasks=st.lists(st.tuples(FIELDS, st.sets(PICK, max_size=3)), min_size=5, max_size=8)
    )
    def plan(self, tasks):
        for task, (fields, needs) in enumerate(tasks, 1):
            self.graph.add_edges_from([(task, self.pick(n)) for n in needs if task > 1])
            self.graph.add_node(task, **fields)
        entries = {
            str(task): {"title": "t", **self.graph.nodes[task]} for task in sorted(self.graph)
        }
        self.api.plan(self.project, entries, [edge(str(a), str(b)) for a, b in self.graph.edges])

    @rule(fields=FIELDS, needs=st.sets(PICK, max_size=2))
    def create(self, fields, needs):
        targets = {self.pick(choice) for choice in needs}
        ref = self.api.new_task(self.project, needs=map(self.ref, targets), **fields)
        self.graph.add_node(task := number({"ref": ref}), **fields)
        self.graph.add_edges_from((task, target) for target in targets)

    @rule(choice=PICK, fields=FIELDS)
    def update(self, choice, fields):
        task, before = self.pick(choice), self.graph.copy()
        result = self.api.update(self.ref(task), **fields)
        self.graph.nodes[task].update(fields)
        self.after(before, result, task)
        old, new = before.status(task), fields["status"]
        if old != new and (old in ("DRAFT", "PLANNED") or new == "IN_PROGRESS"):
            self.disturbed.discard(task)
        if old == "DONE" != new:
            self.disturbed |= {t for t in before if task in before.prerequisites(t)}

    @rule(choices=st.tuples(PICK, PICK))
    def link(self, choices):
        (source, target), before = map(self.pick, choices), self.graph.copy()
        result = self.api.attempt("edgeCreate", **edge(self.ref(source), self.ref(target)))
        if source == target:
            assert codes(result) == ["SELF_EDGE"]
        elif self.graph.has_edge(source, target):
            assert codes(result) == ["DUPLICATE_EDGE"]
        elif nx.has_path(self.graph, target, source):
            ring = [number({"ref": ref}) for ref in result["userErrors"][0]["cycle"]]
            assert (ring[0], ring[1], ring[-1]) == (source, target, source)
            assert nx.is_path(self.graph, ring[1:])
        else:
            assert codes(result) == []
            self.graph.add_edge(source, target)
            self.after(before, result)

    @precondition(lambda self: self.graph.edges)
    @rule(choice=PICK)
    def unlink(self, choice):
        before, edges = self.graph.copy(), sorted(self.graph.edges)
        source, target = edges[choice % len(edges)]
        ends = {"sourceTaskId": self.ref(source), "targetTaskId": self.ref(target)}
        result = self.api.do("edgeRemove", **ends, edgeType="DEPENDS_ON")
        self.graph.remove_edge(source, target)
        self.after(before, result)

    @precondition(lambda self: len(self.graph) > 4)
    @rule(choice=PICK)
    def delete(self, choice):
        task, before = self.pick(choice), self.graph.copy()
        self.api.do("taskDelete", taskId=self.ref(task), preview=False)
        self.graph.remove_node(task)
        self.after(before)

    @invariant()
    def agrees(self):
        graph, found = self.graph, self.api.project(self.project, EVERYTHING)
        assert numbers(found["ready"]) == graph.in_state("READY")
        assert numbers(found["blocked"]) == graph.in_state("BLOCKED")
        assert found["edges"]["totalCount"] == len(graph.edges)
        assert pairs(found["executionOrder"], "wave") == graph.execution_order()
        for by in WEIGHTS:
            assert (found[by]["length"], numbers(found[by]["tasks"])) == graph.critical_path(by)
        states = ["DONE", "CANCELLED", "IN_PROGRESS", "IN_REVIEW", "READY", "BLOCKED"]
        counts = [len(graph.in_state(state)) for state in states]
        percent = 100 * counts[0] // max(1, len(graph) - counts[1])
        assert list(found["progress"].values()) == [len(graph), *counts, percent]
        for node in found["tasks"]["nodes"]:
            self.agrees_on_task(number(node), node)

    def agrees_on_task(self, task, node):
        graph = self.graph
        assert (node["state"], numbers(node["blockers"])) == (
            graph.state(task),
            graph.blockers(task),
        )
        started = graph.status(task) in ("IN_PROGRESS", "IN_REVIEW", "DONE")
        assert node["stale"] == (started and task in self.disturbed)
        sections = {part["kind"]: part["markdown"] for part in node["context"]["sections"]}
        for side, kind in {"upstream": "PREREQUISITES", "downstream": "DOWNSTREAM"}.items():
            assert pairs(node[side], "hops") == (expected := graph.reach(task, side))
            listed = sections.get(kind, "").split("**")[1::2]
            assert listed == [self.ref(other) for hops, other in expected if hops <= 2]
        upstream = graph.reach(task, "upstream")
        assert pairs(node["near"], "hops") == [pair for pair in upstream if pair[0] <= 2]
        goes_on = "past hop 2" in sections.get("PREREQUISITES", "")
        assert goes_on == any(hops > 2 for hops, _ in upstream)


def test_every_analysis_agrees_with_networkx(api):
    run_state_machine_as_test(
        lambda: Editing(api), settings=settings(max_examples=12, stateful_step_count=25)
    )
