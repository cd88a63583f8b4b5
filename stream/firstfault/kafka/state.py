"""Reads the compacted state topic back."""

import re
from collections import Counter
from collections.abc import Generator, Iterable
from contextlib import closing
from typing import NamedTuple, Self

from kafka import TopicPartition

from firstfault.kafka.clients import Clients, each
from firstfault.kafka.reader import BatchReader, records
from firstfault.model import Record

_HEADER = "tenure"
_TENURE = re.compile(rb"(\d{1,19}):(\d{1,10})")


class Tenure(NamedTuple):
    """One member's hold on a partition of state. A later one compares greater.

    Without transactions, a member that was frozen as it wrote can put old state after its successor's.
    The generation alone would not tell which is which, since it starts again when a group expires.
    """

    began: int  # the partition's end, when the member restored it
    generation: int

    @property
    def header(self) -> tuple[str, bytes]:
        return _HEADER, b"%d:%d" % self

    @classmethod
    def of(cls, record: Record) -> Self | None:
        found = _TENURE.fullmatch(dict(record.headers).get(_HEADER) or b"")
        # In a copy of the topic, offsets may have started again.
        if found and int(found[1]) <= (record.source.offset or 0):
            return cls(int(found[1]), int(found[2]))
        return None


class StateReader:
    """Most of the topic is older versions that await compaction, so only the last of each key is kept."""

    def __init__(self, clients: Clients, topic: str, partitions: Iterable[int]) -> None:
        self._clients = clients
        self._partitions = [TopicPartition(topic, partition) for partition in partitions]
        self.latest: dict[tuple[int, bytes | None], Record] = {}  # in the order written
        # The keys whose last record is stale. Compaction would keep that one, so they must be written again.
        self.overruled: set[tuple[int, bytes | None]] = set()
        self.ends: dict[TopicPartition, int] = {}
        self.skipped: Counter[str] = Counter()
        self._tenures: dict[tuple[int, bytes | None], Tenure] = {}

    def read(self) -> Generator[bool, None, None]:
        """Reads every committed record. After each poll, yields whether it got any further."""
        # The true end, not the last stable offset: a transaction can be committed and its markers still on the way.
        with closing(self._clients.consumer(isolation_level="read_uncommitted")) as consumer:
            ends = self.ends = each(consumer.end_offsets, self._partitions)
        with closing(self._clients.consumer(fetch_max_wait_ms=50)) as consumer:
            consumer.assign(self._partitions)
            consumer.seek_to_beginning()
            reader = BatchReader(consumer, whole_batches=self._clients.settings.read == "batches")
            self.skipped, left = reader.skipped, sum(ends.values())
            while left:
                for tp, batch in reader.poll(0.05):
                    for record in records(batch):
                        self._take((tp.partition, record.key), record)
                before = left
                left = sum(max(end - (consumer.position(tp, 1000) or 0), 0) for tp, end in ends.items())
                yield left < before

    def _take(self, key: tuple[int, bytes | None], record: Record) -> None:
        if not (tenure := Tenure.of(record)):
            self._tenures.pop(key, None)
        elif tenure < self._tenures.get(key, tenure):
            self.overruled.add(key)
            return
        else:
            self._tenures[key] = tenure
        self.overruled.discard(key)
        self.latest.pop(key, None)
        if record.value:
            self.latest[key] = record
