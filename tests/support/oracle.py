"""What every analysis should say, worked out with NetworkX in the plainest way."""

import networkx as nx

PRIORITIES = ["URGENT", "CORE", "NORMAL", "BACKLOG"]
WEIGHTS = {
    "TASKS": lambda task: 1,
    "PRIORITY": lambda task: 8 >> PRIORITIES.index(task["priority"]),
    "ESTIMATE": lambda task: task["estimate"] or 1,
}


class Oracle(nx.DiGraph):
    """Nodes are task numbers, and an edge runs from a dependent to its prerequisite."""

    def parent(self, task):
        return self.nodes[task].get("parent")

    def ancestors(self, task):
        found = []
        while (task := self.parent(task)) and task not in found:
            found.append(task)
        return found

    def children(self, task):
        return [other for other in self if self.parent(other) == task]

    def spelt_out(self):
        """With an edge for all that parents imply. The analyses below are for such a graph."""
        graph = self.copy()
        for task in self:
            graph.add_edges_from((task, child) for child in self.children(task))
            graph.add_edges_from((task, t) for above in self.ancestors(task) for t in self[above])
        return graph

    def status(self, task):
        return self.nodes[task]["status"]

    def prerequisites(self, task):
        cancelled = [other for other in self if self.status(other) == "CANCELLED"]
        passed = nx.descendants(self.subgraph([task, *cancelled]), task) | {task}
        return {other for near in passed for other in self[near]} - set(cancelled)

    def blockers(self, task):
        parking = (t for t in self.ancestors(task) if self.status(t) in ("DRAFT", "CANCELLED"))
        return sorted({*self.awaited(task), *parking})

    def awaited(self, task):
        return sorted(other for other in self.prerequisites(task) if self.status(other) != "DONE")

    def state(self, task):
        status = self.status(task)
        if status in ("DRAFT", "PLANNED") and self.blockers(task):
            return "BLOCKED"
        return "READY" if status == "PLANNED" else status

    def in_state(self, state):
        return sorted((task for task in self if self.state(task) == state), key=self.rank)

    def rank(self, task):
        return PRIORITIES.index(self.nodes[task]["priority"]), task

    def reach(self, task, side):
        graph = self if side == "upstream" else self.reverse()

        def cost(_, other, __):
            return self.status(other) != "CANCELLED"

        hops = nx.single_source_dijkstra_path_length(graph, task, weight=cost)
        live = (other for other in hops if other != task and self.status(other) != "CANCELLED")
        return sorted((hops[other], other) for other in live)

    def unfinished(self):
        return [task for task in self if self.status(task) not in ("DONE", "CANCELLED")]

    def wave(self, task):
        return 1 + max(map(self.wave, self.awaited(task)), default=0)

    def execution_order(self):
        order = sorted(self.unfinished(), key=lambda task: (self.wave(task), self.rank(task)))
        return [(self.wave(task), task) for task in order]

    def critical_path(self, by):
        def chains(task):
            return [[*chain, task] for b in self.awaited(task) for chain in chains(b)] or [[task]]

        def weight(chain):
            return sum(WEIGHTS[by](self.nodes[task]) for task in chain)

        every = [chain for task in self.unfinished() for chain in chains(task)]
        best = min(every, key=lambda chain: (-weight(chain), chain[::-1]), default=[])
        return weight(best), best
