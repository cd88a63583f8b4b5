"""Finds which jobs wrote a lane's records, and on which nodes, from one decoded record of each writer."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import NamedTuple

from firstfault.detect.lane import Lane
from firstfault.detect.trail import BLANKS
from firstfault.ingest import Line
from firstfault.model import SECOND, Job, Stay

# A node hears this often that a job is still on it.
RENEW_STAY = 120 * SECOND

MAX_REMEMBERED = 200_000


class Presence(NamedTuple):
    """The records of one job on one node."""

    job: Job
    node: str | None
    numbers: list[int]


class Roster:
    def __init__(self, time_of: Callable[[Line, int], int]) -> None:
        self._time_of = time_of
        self._writers: dict[Hashable, tuple[Job, str | None]] = {}
        self._earlier: dict[Hashable, tuple[Job, str | None]] = {}  # those of before the last `forget`
        self._announced: dict[tuple[str, str], tuple[int, int]] = {}

    def presences(self, lane: Lane) -> list[Presence]:
        if max(len(self._writers), len(self._announced)) > MAX_REMEMBERED:
            self.forget()
        by_writer: dict[Hashable, list[int]] = defaultdict(list)
        decoded: dict[tuple[str, str | None], Presence] = {}
        for run, writer in lane.fresh():
            if writer is not None:
                by_writer[writer] += run
                continue
            for number in run:
                for key, line in {(line.job.key, line.node): line for line in lane.lines(number)}.items():
                    decoded.setdefault(key, Presence(line.job, line.node, [])).numbers.append(number)
        known = ((self._identify(lane, writer, written), written) for writer, written in by_writer.items())
        return [*decoded.values(), *(Presence(*who, written) for who, written in known if who)]

    def stay(self, lane: Lane, presence: Presence, oldest: int, newest: int) -> Stay | None:
        """News for the node, unless it has had some lately. The times are those of the job's lines in the lane."""
        job, node, numbers = presence
        if node is None:
            return None
        since, until = self._announced.get((job.key, node), (newest, 0))
        if since - RENEW_STAY < oldest and newest < until + RENEW_STAY:
            return None
        times = [
            self._time_of(line, number)
            for number in {numbers[0], numbers[-1]}
            for line in lane.lines(number)
            if line.job.key == job.key and line.node == node and not line.kernel
        ]
        if not times:
            return None
        self._announced[job.key, node] = min(since, *times), max(until, *times)
        return Stay(job, node, min(times), max(times))

    def forget(self) -> None:
        """Lets go of the writers not seen since the last call. Each node is then told once more."""
        self._earlier, self._writers, self._announced = self._writers, {}, {}

    def _identify(self, lane: Lane, writer: Hashable, numbers: list[int]) -> tuple[Job, str | None] | None:
        # With no envelope the topic is the only identity, so a writer is known only within its topic.
        key = lane.origin, writer
        if not (who := self._writers.get(key) or self._earlier.get(key)):
            ends = *reversed(numbers[-BLANKS:]), *numbers[:BLANKS]
            if not (line := next((line for number in ends for line in lane.lines(number)), None)):
                return None
            who = line.job, line.node
        return self._writers.setdefault(key, who)
