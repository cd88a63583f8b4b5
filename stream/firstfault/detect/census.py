"""Learns which jobs are logging, where, and when they advanced, while decoding few of their records.

Every job in a lane is found, because a job that went unseen would look dead. Progress is sampled: the census
looks back a few lines from the end of each of a trail's spans. Where that leaves lines unread and finds no
progress, it reports an interlude, so that sampling can never make a job look stalled.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from time import monotonic

from firstfault.detect.lane import Lane
from firstfault.detect.matcher import Matcher
from firstfault.detect.roster import MAX_REMEMBERED, Presence, Roster
from firstfault.detect.trail import SAMPLE_EVERY, Seen, Trail
from firstfault.ingest import Line, Redactor
from firstfault.model import SECOND, Evidence, Origin, Pulse, Signal, Stay

# Lines tested in one drain, shared out between the samples. A quiet topic is so read in full.
BUDGET = 2000
LEAST_LOOK_BACK = 4

# A job whose progress is overdue by this much gets the whole budget to itself.
OVERDUE = range(120 * SECOND, 3600 * SECOND)

MAX_MARK = 300  # characters

# In one pulse.
MAX_SAMPLES, MAX_MARKS = 200, 4

# A node, a pod and an attempt.
Container = tuple[str | None, str | None, str | None]


@dataclass
class _Sightings:
    timed: bool = True
    activity: set[int] = field(default_factory=set)
    progress: set[int] = field(default_factory=set)
    interludes: set[int] = field(default_factory=set)
    marks: dict[int, tuple[Lane, Seen, str]] = field(default_factory=dict)
    containers: dict[Container, int] = field(default_factory=dict)
    nodes: dict[str, int] = field(default_factory=dict)


@dataclass(slots=True)
class _Memory:
    """What is kept of a job from one drain to the next."""

    met: float = 0  # when it was last in a drain, by this process's clock
    latest: int = 0  # the time of the progress line that was found last
    bar: str | None = None  # its position, if it was a bar
    leader: Container | None = None  # which printed the newest progress line
    led: int = 0  # and when


class Census:
    def __init__(self, redactor: Redactor, time_of: Callable[[Line, int], int]) -> None:
        self._roster = Roster(time_of)
        self._redactor = redactor
        self._time_of = time_of
        self._jobs: dict[str, _Memory] = defaultdict(_Memory)

    def take(self, lanes: Sequence[Lane], matcher: Matcher) -> tuple[list[Pulse], list[Stay]]:
        if len(self._jobs) > MAX_REMEMBERED:
            self._jobs.clear()
        jobs: dict[str, _Sightings] = defaultdict(_Sightings)
        trails, stays = self._survey(lanes)
        look_back = max(BUDGET // max(sum(trail.most_spans for trail in trails), 1), LEAST_LOOK_BACK)
        # The lane with a job's newest line comes first: progress found there spares the others their samples.
        for trail in sorted(trails, key=lambda trail: -trail.times[1] if trail.times else 0):
            sightings = jobs[trail.job]
            self._jobs[trail.job].met = monotonic()
            for span in trail.spans(sorted(sightings.progress)):
                self._sample(trail, span, look_back, matcher, sightings)
        for stay in stays:
            nodes = jobs[stay.job.key].nodes
            nodes[stay.node] = max(stay.until, nodes.get(stay.node, 0))
        return [pulse for job, sightings in jobs.items() for pulse in self._pulses(job, sightings)], stays

    def forget(self) -> None:
        """Lets go of the jobs that have long been silent."""
        self._roster.forget()
        since = monotonic() - OVERDUE.stop / SECOND
        for job in [job for job, memory in self._jobs.items() if memory.met < since]:
            del self._jobs[job]

    def _survey(self, lanes: Sequence[Lane]) -> tuple[list[Trail], list[Stay]]:
        trails: list[Trail] = []
        stays: list[Stay] = []
        for lane in lanes:
            by_job: dict[str, list[Presence]] = defaultdict(list)
            for presence in self._roster.presences(lane):
                by_job[presence.job.key].append(presence)
            for job, presences in by_job.items():
                trails.append(trail := Trail(lane, job, [p.numbers for p in presences], self._time_of))
                if trail.times:
                    stays += filter(None, (self._roster.stay(lane, p, *trail.times) for p in presences))
        return trails, stays

    def _sample(self, trail: Trail, span: range, look_back: int, matcher: Matcher, into: _Sightings) -> None:
        if not (end := trail.at(span[-1])):
            return
        into.activity.add(end.time)
        into.timed = end.line.time is not None
        memory = self._jobs[trail.job]
        earlier, earlier_bar = memory.latest, memory.bar
        if not (into.timed or trail.lane.had_fault):
            # Without times there are no stalls, and without a fault there is nothing for progress to clear.
            look_back = LEAST_LOOK_BACK
        elif end.time - earlier in OVERDUE:
            look_back = BUDGET
        newest, newest_bar = 0, None
        for seen in trail.backwards(span[-look_back:]):
            container = seen.line.node, seen.line.pod, seen.line.attempt
            into.containers[container] = max(seen.time, into.containers.get(container, 0))
            if not (match := next(iter(matcher.sampled(seen.line.text)), None)):
                continue
            if match.pattern.part == "interlude":
                into.interludes.add(seen.time)
                continue
            bar = match.details.get("bar")
            if not newest:
                newest, newest_bar = memory.latest, memory.bar = seen.time, bar
                into.marks[seen.time] = trail.lane, seen, match.pattern.id
                if seen.time > memory.led:
                    memory.led, memory.leader = seen.time, container
            # A dying program draws its bar once more, so a bar counts only when a later one has moved.
            if bar is None or bar != newest_bar:
                into.progress.add(seen.time)
                return
        if newest_bar and earlier_bar and earlier_bar != newest_bar and earlier < newest:
            into.progress.add(earlier)
        elif len(span) > look_back:
            into.interludes.add(end.time)

    def _pulses(self, job: str, seen: _Sightings) -> Iterator[Pulse]:
        """One, unless a long backlog has left more samples than belong in one Kafka record."""
        times = sorted(seen.marks) if seen.timed else []
        pauses = [
            time
            for time, after in zip_longest(times, times[1:])
            if not after or after - time > 2 * SAMPLE_EVERY
        ]
        interludes = {time // SAMPLE_EVERY: time for time in sorted(seen.interludes)}.values()
        leader = self._jobs[job].leader
        for activity, progress, busy, marks in zip_longest(
            _chunks(seen.activity, MAX_SAMPLES),
            _chunks(seen.progress, MAX_SAMPLES),
            _chunks(interludes, MAX_SAMPLES),
            _chunks(pauses, MAX_MARKS),
            fillvalue=(),
        ):
            yield Pulse(
                job=job,
                timed=seen.timed,
                activity=activity,
                progress=progress,
                interludes=busy,
                marks=tuple(self._mark(*seen.marks[time]) for time in marks),
                leader_line=seen.containers.get(leader, 0) if leader else 0,
                nodes=seen.nodes,
            )
            seen.nodes = {}

    def _mark(self, lane: Lane, seen: Seen, pattern: str) -> Signal:
        line, time, number = seen
        evidence = Evidence(self._redactor.redact(line.text)[:MAX_MARK], [], lane.record(number).source)
        reporter = Origin(node=line.node, pod=line.pod)
        return Signal(
            job=line.job,
            pattern=pattern,
            kind="progress",
            slot=0,
            first=time,
            last=time,
            reporter=reporter,
            evidence=evidence,
        )


def _chunks(times: Iterable[int], size: int) -> Iterator[tuple[int, ...]]:
    ordered = sorted(times)
    return (tuple(ordered[start : start + size]) for start in range(0, len(ordered), size))
