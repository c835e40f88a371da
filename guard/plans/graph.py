"""The order that `dependsOn` puts on tasks, which are numbered as they stand in the plan."""

from collections.abc import Callable, Iterator


class Graph:
    def __init__(self, needs: list[list[int]]) -> None:
        self.needs = needs
        self.order: list[int] = []  # every task after those it needs, as far as cycles allow
        self.cycles: list[list[int]] = []  # no two share a task, and each starts at its earliest
        seen: set[int] = set()
        for start in range(len(needs)):
            if start not in seen:
                self._walk(start, seen)

    def _walk(self, start: int, seen: set[int]) -> None:
        """Depth first without recursion, since a chain can be 10,000 tasks long. graphlib stops at one cycle."""
        path = [start]
        depths = {start: 0}
        todo = [iter(self.needs[start])]
        reported = 0  # how much of the path is in, or above, a cycle that has been noted
        seen.add(start)
        while path:
            task = next(todo[-1], None)
            if task is None:
                todo.pop()
                finished = path.pop()
                self.order.append(finished)
                del depths[finished]
                reported = min(reported, len(path))
            elif task not in seen:
                seen.add(task)
                depths[task] = len(path)
                path.append(task)
                todo.append(iter(self.needs[task]))
            elif depths.get(task, -1) >= reported:
                cycle = path[depths[task] :]
                first = cycle.index(min(cycle))
                self.cycles.append(cycle[first:] + cycle[:first])
                reported = len(path)

    def with_inherited(self, bits_of: Callable[[int], int]) -> Iterator[tuple[int, int]]:
        """Each task in order, with the union of `bits_of` all that it needs, directly or not.

        A set is handed on and then dropped, since those of a whole chain would take quadratic memory.
        """
        dependents: list[list[int]] = [[] for _ in self.needs]
        for task, needs in enumerate(self.needs):
            for need in needs:
                dependents[need].append(task)
        inherited: dict[int, int] = {}
        for task in self.order:
            ancestors = inherited.pop(task, 0)
            yield task, ancestors
            line = ancestors | bits_of(task)
            for dependent in dependents[task]:
                if dependent in inherited:
                    inherited[dependent] |= line
                else:
                    inherited[dependent] = line  # one object for all of them

    def waves(self) -> list[int]:
        """For each task, the length of the longest chain that it waits for."""
        waves = [0] * len(self.needs)
        for task in self.order:
            waves[task] = max((waves[need] + 1 for need in self.needs[task]), default=0)
        return waves
