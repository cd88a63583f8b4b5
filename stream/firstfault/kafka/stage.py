"""What the transactional loop asks of the work that it runs."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple, Protocol

from firstfault.model import Batch, Record

Partition = tuple[str, int]


class Message(NamedTuple):
    topic: str
    partition: int
    key: bytes | None
    value: bytes | None
    headers: Sequence[tuple[str, bytes]] = ()


class Reading(NamedTuple):
    """How far the input has been read, at one commit."""

    lag: dict[Partition, int | None]  # in offsets, for each assigned partition; None while that is unknown
    partitions: dict[str, int]  # how many each input topic has
    skipped: Counter[str]  # damaged batches since the last commit, by reason
    whole_batches: bool


class Stage(Protocol):
    def reset(self, partitions: Sequence[Partition]) -> None:
        """Forget everything. Input resumes at the committed offsets of these partitions."""

    def restore(self, record: Record) -> None:
        """Take one record of state. Called between `reset` and `feed`."""

    def feed(self, partition: Partition, batch: Batch) -> None: ...

    @property
    def full(self) -> bool:
        """Must be drained before it is fed again."""

    @property
    def pressing(self) -> bool:
        """Has output that someone is waiting for."""

    def drain(self, reading: Reading) -> list[Message]:
        """The output of everything fed so far. Without transactions, topics are written in this order."""

    def committed(self) -> None:
        """The last drain is safely stored."""
