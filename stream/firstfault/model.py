"""The data that passes between stages: records in, signals in the middle, events out.

Times are nanoseconds since the Unix epoch, except in an `Event`, which is for people and other programs.
Every `Struct` here is stored in Kafka, so a field may be added, with a default, but never changed.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import Literal, NamedTuple, Protocol, TypeVar
from urllib.parse import quote

from msgspec import Struct, field
from msgspec.structs import replace

SECOND = 1_000_000_000

# A plain file has order but no times, so its lines are placed this far apart after the file's own time.
LINE = 1_000

# How many ranks, nodes or collected values a signal keeps. The smallest stay, so merging is order-free.
MAX_SEEN = 32
MAX_NODES = 1024

Part = Literal[
    "cause", "symptom", "terminal", "warning", "clue", "finished", "progress", "interlude", "harmless"
]
Scope = Literal["job", "node", "fleet"]
Status = Literal["opened", "updated", "resolved"]
Resolution = Literal["recovered", "merged", "expired"]
Severity = Literal["error", "warning"]
Confidence = Literal["high", "medium", "low"]
Action = Literal["retry", "retry_elsewhere", "fix_job", "fix_platform", "none"]
Owner = Literal["user", "platform"]
FailureClass = Literal[
    "memory.device_oom", "memory.host_oom", "memory.shm",
    "hardware.gpu", "hardware.interconnect", "hardware.node",
    "comm.timeout", "comm.peer_lost", "comm.init", "comm.port_in_use", "comm.mismatch", "comm.error",
    "device.runtime", "device.unavailable",
    "env.driver", "env.arch", "env.library", "env.package", "env.build", "env.limits",
    "storage.full", "storage.io", "storage.not_found", "storage.permission", "storage.mount",
    "remote.auth", "remote.unreachable",
    "data.invalid", "data.loader",
    "checkpoint.corrupt", "checkpoint.mismatch",
    "numerics.divergence",
    "code.tensor", "code.config", "code.exception", "code.crash",
    "scheduler.preempted", "scheduler.time_limit", "scheduler.cancelled", "scheduler.launch",
    "job.exit", "job.stalled",
]  # fmt: skip

ACTION_WORDS: dict[Action, str] = {
    "retry": "retry the job",
    "retry_elsewhere": "retry on other nodes",
    "fix_job": "fix the job before retrying",
    "fix_platform": "fix the platform before retrying",
    "none": "no automatic action",
}


class FirstfaultError(Exception):
    """Something the user can put right. The message says what was wrong, where, and what to do."""


class Source(Struct, frozen=True, omit_defaults=True):
    """Where a record was read: a line of a file, or an offset in Kafka."""

    file: str | None = None
    line: int | None = None
    topic: str | None = None
    partition: int | None = None
    offset: int | None = None

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.file else f"{self.topic}[{self.partition}]@{self.offset}"

    @property
    def order(self) -> tuple[str, int, int]:
        return self.file or self.topic or "", self.partition or 0, self.line or self.offset or 0


class Record(NamedTuple):
    """A Kafka record, or a line of a file. `time` is Kafka's time stamp, and None for a file."""

    value: bytes
    source: Source
    time: int | None = None
    key: bytes | None = None
    headers: Sequence[tuple[str, bytes | None]] = ()


class Frames(NamedTuple):
    """Where each record of a batch ends, and what reads the bytes of the record with some index."""

    ends: Sequence[int]
    parse: Callable[[bytes, int], Record]


class Searchable(Protocol):
    """Consecutive records of one partition or file, searchable before any of them is decoded."""

    @property
    def data(self) -> bytes:
        """Every record's message, in order, with any envelope and framing between them."""

    def __len__(self) -> int: ...

    def index_at(self, position: int) -> int:
        """The record that holds this byte of `data`."""

    def record(self, index: int) -> Record: ...


class Batch(Searchable, Protocol):
    """Records as they were read: `data` has the whole of each value."""

    def frames(self) -> Frames | None:
        """None if `data` is only the values, with a line feed between them."""

    def keys(self) -> Sequence[bytes | None] | None:
        """Each record's key, or None if no record has one."""


class Job(Struct, frozen=True, dict=True):
    name: str
    namespace: str | None = None
    cluster: str | None = None
    labels: dict[str, str] = {}

    @cached_property
    def key(self) -> str:
        """`cluster/namespace/name`: the job's identity, and the key of its records in every topic."""
        return "/".join(quote(part or "", safe="") for part in (self.cluster, self.namespace, self.name))

    def merge(self, other: Job) -> Job:
        """Pods of one job may carry different labels. Keep them all, and the least value of each."""
        if other.labels == self.labels:
            return self
        pairs = sorted([*self.labels.items(), *other.labels.items()], reverse=True)
        return replace(self, labels=dict(sorted(dict(pairs).items())))


class Origin(Struct, frozen=True):
    rank: int | None = None
    node: str | None = None
    pod: str | None = None
    device: str | None = None


class Evidence(Struct, frozen=True):
    line: str
    context: list[str]
    source: Source
    time: str | None = None


class Span(Struct, frozen=True, array_like=True):
    """The part of a signal's count that one partition gave, and the offsets of its first and last lines."""

    partition: str
    first: int
    last: int
    count: int


class Roll(Struct, frozen=True):
    """Every rank that reported a time-out, as a bit set in hex, and the lowest on each node."""

    ranks: str
    lowest: dict[str, int]

    @classmethod
    def of(cls, bits: int, placed: Iterable[tuple[str, int]]) -> Roll:
        lowest = dict(sorted(placed, reverse=True))
        return cls(f"{bits:x}", dict(sorted(lowest.items())[:MAX_NODES]))

    def merge(self, other: Roll) -> Roll:
        return Roll.of(
            int(self.ranks, 16) | int(other.ranks, 16), [*self.lowest.items(), *other.lowest.items()]
        )


class Signal(Struct, frozen=True, kw_only=True, omit_defaults=True, tag="signal", tag_field="type"):
    """Every match of one pattern in one job within one slot of time, and the earliest as an example."""

    job: Job
    pattern: str
    kind: Part
    slot: int
    first: int
    last: int
    count: int = 1
    uncaught: bool = False
    timed: bool = True
    late: int = 0  # how long after its own time the example reached Kafka, if over a minute
    ranks: tuple[int, ...] = ()
    nodes: tuple[str, ...] = ()
    attempts: tuple[tuple[str, str], ...] = ()  # (container, attempt)
    collected: tuple[tuple[str, ...], ...] = ()
    spans: tuple[Span, ...] = ()  # only without transactions, when the same lines can be sent again
    roll: Roll | None = None
    # A line of a node's own log is about the node, which `job` then names, until it is relayed to a job there.
    kernel: bool = False
    relayed: bool = False
    reporter: Origin = Origin()
    details: dict[str, str] = {}
    evidence: Evidence

    @property
    def subject(self) -> str:
        return (
            subject("node", self.job.cluster, self.job.name)
            if self.kernel and not self.relayed
            else self.job.key
        )

    @property
    def order(self) -> tuple[int, bool, int, tuple[str, int, int]]:
        rank = self.reporter.rank
        return self.first, rank is None, rank or 0, self.evidence.source.order

    def merge(self, other: Signal) -> Signal:
        """Commutative and associative, so neither arrival order nor commit boundaries show in the result."""
        return replace(
            min(self, other, key=lambda signal: signal.order),
            job=self.job.merge(other.job),
            last=max(self.last, other.last),
            count=self.count + other.count,
            uncaught=self.uncaught or other.uncaught,
            ranks=least(self.ranks + other.ranks),
            nodes=least(self.nodes + other.nodes),
            attempts=least(self.attempts + other.attempts),
            collected=least(self.collected + other.collected),
            roll=self.roll.merge(other.roll) if self.roll and other.roll else self.roll or other.roll,
        )


class Pulse(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What the census saw of a job."""

    job: str
    timed: bool = True
    # Sampled times at which it was logging, the newest included; advancing; and busy with something else.
    activity: tuple[int, ...]
    progress: tuple[int, ...] = ()
    interludes: tuple[int, ...] = ()
    # The last progress line before each pause.
    marks: tuple[Signal, ...] = ()
    # When the container that reports its progress last logged anything.
    leader_line: int = 0
    # When it last logged on the nodes for which a `Stay` is sent.
    nodes: dict[str, int] = {}


class Stay(Struct, frozen=True):
    """A job logged on a node between these times."""

    job: Job
    node: str
    since: int
    until: int

    @property
    def subject(self) -> str:
        return subject("node", self.job.cluster, self.node)


class Tick(Struct, frozen=True, omit_defaults=True, tag="tick", tag_field="type"):
    """A detect worker's promise that it has read its partitions up to these times, with its census."""

    partitions: dict[str, int]  # how many each input topic has
    times: list[tuple[str, int, int]]  # (topic, partition, time)
    pulses: list[Pulse] = []
    stays: list[Stay] = []
    heard: int = 0  # the time of the newest line of any job


class Related(Struct, frozen=True):
    incident_id: str
    scope: Scope


class Failure(Struct, frozen=True, omit_defaults=True):
    """A job's incident, as a node or the fleet needs to know it."""

    incident_id: str
    time: int
    pattern: str
    evidence: Evidence | None = None
    kernel: bool = False  # the blame is on a line of the node's own log


class Report(Struct, frozen=True, tag="report", tag_field="type"):
    """A job's failures that concern a node, or one failure class across the fleet. It replaces the last one."""

    subject: str
    job: Job
    failures: list[Failure]


class Link(Struct, frozen=True, tag="link", tag_field="type"):
    """The answer to a `Report`: the job's incident is part of a wider one."""

    subject: str
    incident_id: str
    related: Related


# What the signals topic carries. All but ticks are keyed by their `subject`.
Notice = Signal | Tick | Report | Link


class Symptom(Struct, frozen=True):
    pattern: str
    class_: FailureClass = field(name="class")
    count: int
    first_seen: str | None = None
    last_seen: str | None = None
    ranks: tuple[int, ...] = ()


class Event(Struct, frozen=True, kw_only=True):
    """One revision of an incident. event.schema.json describes each field."""

    schema_version: int = 1
    id: str
    incident_id: str
    revision: int
    status: Status
    resolution: Resolution | None = None
    severity: Severity
    scope: Scope = "job"
    class_: FailureClass = field(name="class")
    pattern: str
    confidence: Confidence
    title: str
    cause: str
    fix: list[str]
    references: list[str]
    action: Action
    owner: Owner
    job: Job
    origin: Origin
    details: dict[str, str]
    evidence: Evidence
    count: int
    symptoms: list[Symptom]
    related: list[Related] = []
    first_seen: str
    last_seen: str


_Seen = TypeVar("_Seen", int, str, tuple[str, str], tuple[str, ...])


def subject(scope: Scope, cluster: str | None, name: str) -> str:
    """The key of a node, or of a failure class across a cluster. A job's key has no bare colon."""
    return (
        f"{scope}:{quote(cluster or '', safe='')}/{quote(host(name) if scope == 'node' else name, safe='')}"
    )


def host(node: str) -> str:
    """A node's name without its domain, on which a kernel and a scheduler seldom agree."""
    return node if node.replace(".", "").isdigit() else node.partition(".")[0]


def least(values: Iterable[_Seen]) -> tuple[_Seen, ...]:
    return tuple(sorted(set(values))[:MAX_SEEN])


def rfc3339(time: int) -> str:
    moment = datetime(1970, 1, 1, tzinfo=UTC) + timedelta(microseconds=time // 1000)
    return moment.isoformat(timespec="microseconds").replace("+00:00", "Z")
