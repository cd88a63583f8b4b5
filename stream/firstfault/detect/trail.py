"""One job's records in one lane, read as sparingly as the census can manage."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

from firstfault.detect.lane import Lane
from firstfault.ingest import Line
from firstfault.model import SECOND

SAMPLE_EVERY = 30 * SECOND

# How many blank records may lie between a place and the line that gives its time.
BLANKS = 4


class Seen(NamedTuple):
    line: Line
    time: int
    number: int  # of its record in the lane


class Trail:
    """A place is an index into the job's records."""

    def __init__(
        self, lane: Lane, job: str, written: Sequence[Sequence[int]], time_of: Callable[[Line, int], int]
    ) -> None:
        """`written` has the numbers of each writer's records."""
        self.lane = lane
        self.job = job
        self._one_writer = len(written) == 1
        self._numbers = numbers = written[0] if self._one_writer else sorted(chain(*written))
        self._time_of = time_of
        self._at: dict[int, Seen | None] = {}
        newest = self.at(len(numbers) - 1)
        # Of the oldest line and the newest, unless the newest records have no lines.
        self.times = newest and ((self.at(0) or newest).time, newest.time)

    def backwards(self, span: range) -> Iterator[Seen]:
        for place in reversed(span):
            number = self._numbers[place]
            for line in reversed(self.lane.lines(number)):
                if line.job.key == self.job and not line.kernel:
                    yield Seen(line, self._time_of(line, number), number)

    def at(self, place: int) -> Seen | None:
        if place not in self._at:
            self._at[place] = next(self.backwards(range(place + 1)[-BLANKS:]), None)
        return self._at[place]

    @property
    def most_spans(self) -> int:
        """Roughly, and without finding them."""
        oldest, newest = self.times or (0, 0)
        by_time = min(max(newest - oldest, 0) // SAMPLE_EVERY + 1, len(self._numbers))
        return by_time + len(self.lane.faults.get(self.job, ()))

    def spans(self, advancing: Sequence[int]) -> list[range]:
        """Stretches of places that end at the newest record, before each fault, and every so often.

        Those are left out through which the job is already known to advance, from these sorted times.
        """
        count = len(self._numbers)
        faults = {bisect_left(self._numbers, number) for number in self.lane.faults.get(self.job, ())}
        cuts = sorted({0, count, *faults, *self._cuts_by_time(0, count - 1, advancing)})
        # One writer's shipper may lag, and then the last record's time says nothing of those before it.
        needed = faults if self._one_writer else {*faults, count}
        return [
            range(start, stop)
            for start, stop in pairwise(cuts)
            if stop in needed or not self._is_known(max(start - 1, 0), stop - 1, advancing)
        ]

    def _cuts_by_time(self, low: int, high: int, advancing: Sequence[int]) -> Iterator[int]:
        oldest, newest = self.at(low), self.at(high)
        if not (oldest and newest) or newest.time - oldest.time <= SAMPLE_EVERY:
            return
        if not self._is_known(low, high, advancing):
            # The middle ends a span, so the record that is decoded for its time is one that is sampled anyway.
            middle = (low + high) // 2
            yield middle + 1
            if middle > low:
                yield from self._cuts_by_time(low, middle, advancing)
                yield from self._cuts_by_time(middle, high, advancing)

    def _is_known(self, low: int, high: int, advancing: Sequence[int]) -> bool:
        """Whether progress was seen after these places, and as often during them as sampling them would show."""
        if not (advancing and (oldest := self.at(low)) and (newest := self.at(high))):
            return False
        first, last = bisect_left(advancing, oldest.time), bisect_left(advancing, newest.time)
        steps = pairwise([oldest.time, *advancing[first : last + 1]])
        return first <= last < len(advancing) and all(b - a <= SAMPLE_EVERY for a, b in steps)
