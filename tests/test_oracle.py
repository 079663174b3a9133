"""Edits a graph at random through the API, and after each step compares every analysis."""

from contextlib import contextmanager
from itertools import pairwise

import networkx as nx
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)
from support.client import NOTE, codes, edge
from support.documents import entries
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
  tasks {{ nodes {{ ref state stale parent {{ ref }} children {{ totalCount nodes {{ ref }} }}
    blockers {{ nodes {{ ref }} }}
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
        self.graph, self.disturbed, self.caught_up = Oracle(), set(), set()

    def pick(self, choice):
        return sorted(self.graph)[choice % len(self.graph)]

    def ref(self, task):
        return f"{self.project}-{task}"

    def is_open(self, task):
        return self.graph.status(task) not in ("DONE", "CANCELLED")

    def open_children(self):
        return {(self.graph.parent(task), task) for task in self.graph if self.is_open(task)}

    def set_status(self, task, new):
        old, spelt = self.graph.status(task), self.graph.spelt_out()
        self.graph.nodes[task]["status"] = new
        if old != new:
            self.graph.nodes[task].pop("went_with", None)
        is_new_start = new == "IN_PROGRESS" and old != "IN_REVIEW"
        if old != new and (old in ("DRAFT", "PLANNED") or is_new_start):
            self.disturbed.discard(task)
            self.caught_up.add(task)
        if old == "DONE" != new:
            self.disturbed |= {t for t in spelt if task in spelt.prerequisites(t)}

    def take_family_along(self, epic, old, old_taker):
        new, nodes = self.graph.status(epic), self.graph.nodes
        for task in [task for task in self.graph if epic in self.graph.ancestors(task)]:
            taker, status = nodes[task].get("went_with", (0, self.graph.status(task)))
            if old != new == "CANCELLED" and self.is_open(task):
                self.set_status(task, "CANCELLED")
                nodes[task]["went_with"] = epic, status.replace("IN_PROGRESS", "PLANNED")
            elif old == "CANCELLED" and self.is_open(epic) and taker in (epic, old_taker):
                self.set_status(task, status)

    def settle_parents(self, were_open):
        while were_open != (are_open := self.open_children()):
            for parent in {parent for parent, _ in are_open - were_open if parent}:
                if self.graph.status(parent) == "DONE":
                    self.set_status(parent, "PLANNED")
            for parent in {parent for parent, _ in were_open - are_open} & set(self.graph):
                statuses = map(self.graph.status, self.graph.children(parent))
                if self.graph.spelt_out().state(parent) == "READY" and "DONE" in statuses:
                    self.set_status(parent, "DONE")
            were_open = are_open

    @contextmanager
    def writing(self, result=None, subject=None):
        """Around a change to the oracle's graph: follows what it does to the tasks nearby."""
        before, were_open = self.graph.spelt_out(), self.open_children()
        self.caught_up = set()
        yield
        after = self.graph.spelt_out()
        for task in set(before) & set(after):
            if before.prerequisites(task) != after.prerequisites(task):
                self.disturbed.add(task)
        self.disturbed -= self.caught_up
        self.settle_parents(were_open)
        if result:
            ready = self.graph.spelt_out().in_state("READY")
            newly = [t for t in ready if t != subject and before.state(t) != "READY"]
            assert [number(t) for t in result["nowReady"]] == newly

    def is_refused_as_a_ring(self, result, wanted):
        spelt = wanted.spelt_out()
        if nx.is_directed_acyclic_graph(spelt):
            assert codes(result) == []
            return False
        assert set(codes(result)) == {"CYCLE"}
        ring = [number({"ref": ref}) for ref in result["userErrors"][0]["cycle"]]
        assert ring[0] == ring[-1]
        assert all(
            wanted.has_edge(a, b) or wanted.parent(a) == b or wanted.parent(b) == a
            for a, b in pairwise(ring)
        )
        return True

    @initialize(
        tasks=st.lists(st.tuples(FIELDS, st.sets(PICK, max_size=2), PICK), min_size=5, max_size=8)
    )
    def plan(self, tasks):
        for task, (fields, needs, _) in enumerate(tasks, 1):
            self.graph.add_edges_from([(task, self.pick(n)) for n in needs if task > 1])
            self.graph.add_node(task, **fields)
        entries = {
            str(task): {"title": "t", **self.graph.nodes[task]} for task in sorted(self.graph)
        }
        for task, (*_, under) in enumerate(tasks, 1):
            self.graph.nodes[task]["parent"] = parent = self.pick(under)
            if nx.is_directed_acyclic_graph(self.graph.spelt_out()):
                entries[str(task)]["parentId"] = str(parent)
            else:
                self.graph.nodes[task]["parent"] = None
        self.last = len(tasks)
        self.settle_parents(set())
        self.disturbed = set()
        self.api.plan(self.project, entries, [edge(str(a), str(b)) for a, b in self.graph.edges])

    @rule(fields=FIELDS, needs=st.sets(PICK, max_size=2), under=st.none() | PICK)
    def create(self, fields, needs, under):
        targets, parent = {self.pick(n) for n in needs}, under and self.pick(under)
        task, wanted = self.last + 1, self.graph.copy()
        wanted.add_node(task, **fields, parent=parent or None)
        wanted.add_edges_from((task, target) for target in targets)
        edges = [{"targetTaskId": self.ref(target), "note": NOTE} for target in targets]
        given = {"title": "t", "dependsOn": edges, "parentId": self.ref(parent) if parent else None}
        entry = {"key": self.ref(task), "task": given | fields}
        result = self.api.attempt("planApply", projectId=self.project, tasks=[entry])
        if not self.is_refused_as_a_ring(result, wanted):
            with self.writing():
                self.graph, self.last = wanted, task

    @rule(choice=PICK, fields=FIELDS)
    def update(self, choice, fields):
        task = self.pick(choice)
        old, (taker, _) = self.graph.status(task), self.graph.nodes[task].get("went_with", (-1, 0))
        with self.writing(self.api.update(self.ref(task), **fields, force=True), task):
            self.set_status(task, fields["status"])
            self.take_family_along(task, old, taker)
            self.graph.nodes[task].update(fields)

    @precondition(lambda self: any(parent for parent, _ in self.open_children()))
    @rule(choice=PICK)
    def finish_a_child(self, choice):
        children = sorted(child for parent, child in self.open_children() if parent)
        task = children[choice % len(children)]
        with self.writing(self.api.update(self.ref(task), status="DONE", force=True), task):
            self.set_status(task, "DONE")

    @rule(choices=st.tuples(PICK, PICK), detach=st.sampled_from([False, False, False, True]))
    def move(self, choices, detach):
        (task, parent), wanted = map(self.pick, choices), self.graph.copy()
        wanted.nodes[task]["parent"] = None if detach else parent
        given = {"taskId": self.ref(task), "parentId": None if detach else self.ref(parent)}
        result = self.api.attempt("taskUpdate", **given)
        if not self.is_refused_as_a_ring(result, wanted):
            with self.writing(result, task):
                self.graph = wanted

    @rule(choices=st.tuples(PICK, PICK))
    def link(self, choices):
        (source, target), wanted = map(self.pick, choices), self.graph.copy()
        wanted.add_edge(source, target)
        result = self.api.attempt("edgeCreate", **edge(self.ref(source), self.ref(target)))
        if source == target:
            assert codes(result) == ["SELF_EDGE"]
        elif self.graph.has_edge(source, target):
            assert codes(result) == ["DUPLICATE_EDGE"]
        elif self.is_refused_as_a_ring(result, wanted):
            assert result["userErrors"][0]["cycle"][:2] == [self.ref(source), self.ref(target)]
        else:
            with self.writing(result):
                self.graph = wanted

    @precondition(lambda self: self.graph.edges)
    @rule(choice=PICK)
    def unlink(self, choice):
        edges = sorted(self.graph.edges)
        source, target = edges[choice % len(edges)]
        ends = {"sourceTaskId": self.ref(source), "targetTaskId": self.ref(target)}
        with self.writing(self.api.do("edgeRemove", **ends, edgeType="DEPENDS_ON")):
            self.graph.remove_edge(source, target)

    @precondition(lambda self: len(self.graph) > 4)
    @rule(choice=PICK)
    def delete(self, choice):
        task = self.pick(choice)
        self.api.do("taskDelete", taskId=self.ref(task), preview=False)
        with self.writing():
            for child in self.graph.children(task):
                self.graph.nodes[child]["parent"] = self.graph.parent(task)
            self.graph.remove_node(task)

    @invariant()
    def agrees(self):
        graph, found = self.graph.spelt_out(), self.api.project(self.project, EVERYTHING)
        assert numbers(found["ready"]) == graph.in_state("READY")
        assert numbers(found["blocked"]) == graph.in_state("BLOCKED")
        assert found["edges"]["totalCount"] == len(self.graph.edges)
        assert pairs(found["executionOrder"], "wave") == graph.execution_order()
        for by in WEIGHTS:
            assert (found[by]["length"], numbers(found[by]["tasks"])) == graph.critical_path(by)
        states = ["DONE", "CANCELLED", "IN_PROGRESS", "IN_REVIEW", "READY", "BLOCKED"]
        counts = [len(graph.in_state(state)) for state in states]
        percent = 100 * counts[0] // max(1, len(graph) - counts[1])
        assert list(found["progress"].values()) == [len(graph), *counts, percent]
        for node in found["tasks"]["nodes"]:
            self.agrees_on_task(graph, number(node), node)

    def agrees_on_task(self, graph, task, node):
        assert (node["parent"] and number(node["parent"])) == graph.parent(task)
        assert numbers(node["children"]) == sorted(graph.children(task))
        assert node["children"]["totalCount"] == len(graph.children(task))
        assert (node["state"], numbers(node["blockers"])) == (
            graph.state(task),
            graph.blockers(task),
        )
        started = graph.status(task) in ("IN_PROGRESS", "IN_REVIEW", "DONE")
        assert node["stale"] == (started and task in self.disturbed)
        sections = {part["kind"]: part["markdown"] for part in node["context"]["sections"]}
        for side, kind in {"upstream": "PREREQUISITES", "downstream": "DOWNSTREAM"}.items():
            expected = graph.reach(task, side)
            assert pairs(node[side], "hops") == expected
            near = [
                self.ref(t) for hops, t in expected if hops <= 2 and t not in graph.ancestors(task)
            ]
            # Tasks with nothing to say come last, on one line.
            *alone, shared = [
                line.split("**")[1::2] for line in entries(sections.get(kind, ""))
            ] or [[]]
            alone = [ref for (ref,) in alone]
            assert sorted(alone + shared) == sorted(near)
            assert alone == [ref for ref in near if ref in alone]
        parents = [line.split("**")[1] for line in entries(sections.get("PARENTS", ""))]
        siblings = sorted(set(graph.children(graph.parent(task) or -1)) - {task})
        # A task has one entry, so a sibling that another section has is not repeated.
        elsewhere = "".join(text for kind, text in sections.items() if kind != "PARENTS")
        siblings = [other for other in siblings if f"**{self.ref(other)}**" not in elsewhere]
        assert parents == [self.ref(other) for other in (*graph.ancestors(task), *siblings)]
        upstream = graph.reach(task, "upstream")
        assert pairs(node["near"], "hops") == [pair for pair in upstream if pair[0] <= 2]
        goes_on = "past hop 2" in sections.get("PREREQUISITES", "")
        assert goes_on == any(hops > 2 for hops, _ in upstream)


def test_every_analysis_agrees_with_networkx(api):
    # Shrinking a failure through a real server takes ten minutes.
    run_state_machine_as_test(
        lambda: Editing(api),
        settings=settings(max_examples=14, stateful_step_count=25, phases=[Phase.generate]),
    )
