"""How far a run is, and how long the rest may take."""

from collections import Counter, defaultdict
from collections.abc import Hashable


class Progress:
    """Jobs of one kind take alike. Until one has finished, the cost model speaks for them."""

    def __init__(self, cores: int) -> None:
        self.cores = cores
        self.expected: dict[Hashable, float] = {}  # seconds for one job
        self.waiting: Counter[Hashable] = Counter()  # the running ones too
        self.running: dict[Hashable, tuple[Hashable, float]] = {}
        self.done: Counter[Hashable] = Counter()
        self.spent: dict[Hashable, float] = defaultdict(float)

    def start(self, job: Hashable, kind: Hashable, now: float) -> None:
        self.running[job] = kind, now

    def finish(self, job: Hashable, now: float) -> None:
        kind, started = self.running.pop(job)
        self.waiting[kind] -= 1
        self.done[kind] += 1
        self.spent[kind] += now - started

    def seconds_left(self, now: float) -> float:
        # The model is trusted as much as a minute of evidence on this machine's speed.
        slowness = (60 + sum(self.spent.values())) / (
            60 + sum(self.expected[kind] * count for kind, count in self.done.items())
        )
        each = {
            kind: self.spent[kind] / self.done[kind] if self.done[kind] else slowness * expected
            for kind, expected in self.expected.items()
        }
        running = [(each[kind], now - started) for kind, started in self.running.values()]
        work = sum(each[kind] * count for kind, count in self.waiting.items())
        work -= sum(min(whole, past) for whole, past in running)
        return max([work / self.cores, *(whole - past for whole, past in running)])

    def line(self, now: float) -> str:
        minutes = self.seconds_left(now) / 60
        if minutes >= 120:
            left = f"about {minutes / 60:.0f} h"
        else:
            left = f"about {minutes:.0f} min" if minutes >= 1 else "under a minute"
        total = self.done.total() + self.waiting.total()
        return f"voxdecode: {self.done.total()} of {total} jobs done, {left} left."
