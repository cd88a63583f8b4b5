"""Turns a record into lines. The result depends on that record alone: the cache only saves time."""

import re
from collections.abc import Hashable, Sequence
from itertools import compress, count
from operator import ne
from typing import NamedTuple

from msgspec import Struct

from firstfault.ingest.decode import MAX_LINES, read_entries
from firstfault.ingest.entry import Document, Entry, Unreadable, Writer
from firstfault.ingest.envelopes import FRAGMENT_MARKS, FRAGMENT_SIZE
from firstfault.ingest.identity import Identity, identify
from firstfault.ingest.mapping import Mapping
from firstfault.ingest.peel import Peeler
from firstfault.ingest.settings import InputSettings
from firstfault.ingest.text import clean, split
from firstfault.ingest.times import read_time
from firstfault.ingest.writers import Fingerprints
from firstfault.model import SECOND, Batch, Job, Record, Searchable

# A node whose clock runs ahead must not push event time into the future.
_MAX_AHEAD = 60 * SECOND

# The cache is charged the size of what it may keep alive, and is emptied when that reaches the budget.
_CACHE_BUDGET = 32 * 1024 * 1024
_CACHE_OVERHEAD = 1024

# firstfault quotes failures in its own log, which a shipper then sends back to it.
_OWN_LOG = re.compile(r'"logger": ?"firstfault[".]')


class Line(Struct, frozen=True, gc=False):
    """One clean line, with launcher prefixes and indentation kept.

    `attributed` is False when `job` is only the nearest identity. `stream` is the same for the lines of one
    container or file and channel. `partial` marks a fragment, which the stream's next line continues.
    `kernel` marks a line of a node's own log, whose `job` only names the node.
    """

    text: str
    job: Job
    attributed: bool
    time: int | None
    node: str | None
    pod: str | None
    attempt: str | None
    stream: str
    partial: bool
    shipper: str
    kernel: bool = False


class Sorted(NamedTuple):
    batch: Searchable
    size: int  # the bytes that holding it keeps alive
    # For each run of records, the index of the first and the fingerprint of its writer.
    firsts: list[int]
    writers: list[Hashable | None]


class Reader:
    def __init__(self, settings: InputSettings, fallback: Job | None = None) -> None:
        self._settings = settings
        self._fallback = fallback
        self._mapping = Mapping(settings.fields)
        self._fingerprints = Fingerprints(self._mapping, fallback is not None)
        self._peeler = Peeler()
        self._cache: dict[tuple[Writer, bytes | None, str], tuple[Document | None, Identity | None]] = {}
        self._cached_size = 0

    def lines(self, record: Record) -> list[Line]:
        """Empty for a tombstone or an excluded record. Raises `Unreadable`."""
        lines: list[Line] = []
        if not record.value:
            return lines
        for entry in read_entries(record.value, self._mapping):
            if self._mapping.places:
                self._mapping.apply(entry, record)
            identity = self._identity(entry, record)
            if identity is None or _is_own(entry):
                continue
            job, attributed, node, pod, attempt, stream, kernel = identity
            time, shipper = self._time(entry, record), entry.shipper
            if entry.partial and _looks_partial(record.value):
                *whole, rest = split(entry.message)
                texts = [text for piece in whole if (text := piece.rstrip())]
            else:
                texts, rest = clean(entry.message), ""
            if len(lines) + len(texts) > MAX_LINES:
                raise Unreadable("too_large")
            writer = job, attributed, time, node, pod, attempt, stream
            for text in texts:
                lines.append(Line(text, *writer, False, shipper, kernel))  # noqa: PERF401
            if rest:
                lines.append(Line(rest, *writer, True, shipper, kernel))
        return lines

    def sort(self, batch: Batch) -> Sorted:
        """Splits a batch into runs by writer, and takes off what need not be searched."""
        if not self._mapping.places and (peeled := self._peeler.peel(batch)):
            return Sorted(peeled, peeled.size, peeled.firsts, [tail.pod for tail in peeled.tails])
        writers = self.writers(batch)
        firsts = [0]
        if writers.count(writers[0]) < len(writers):
            firsts += compress(count(1), map(ne, writers, writers[1:]))
        return Sorted(batch, len(batch.data), firsts, [writers[first] for first in firsts])

    def writers(self, batch: Batch) -> Sequence[Hashable | None]:
        """A fingerprint for each record, found without decoding it, or None where that takes decoding.

        Records of one topic or file that have the same fingerprint belong to the same job.
        """
        return self._fingerprints.of(batch)

    def forget(self) -> None:
        """Lets go of what is remembered of writers, most of which will have ended."""
        self._peeler.forget()
        self._cache, self._cached_size = {}, 0

    def _identity(self, entry: Entry, record: Record) -> Identity | None:
        origin = record.source.topic or record.source.file or ""
        key = (entry.writer, None if entry.writer.pod else record.key, origin)
        cached = self._cache.get(key)
        if cached is not None and cached[0] == entry.labels:
            return cached[1]
        identity = identify(entry.writer, entry.labels, key[1], origin, self._settings, self._fallback)
        self._cached_size += len(repr((key, entry.labels))) + _CACHE_OVERHEAD
        if self._cached_size > _CACHE_BUDGET:
            self.forget()
        else:
            self._cache[key] = entry.labels, identity
        return identity

    def _time(self, entry: Entry, record: Record) -> int | None:
        if record.time is None or record.time <= 0:  # Kafka's mark for a record with no time is -1
            return read_time(entry.time) or record.time
        time = read_time(entry.time) if self._settings.time == "envelope" else None
        return record.time if time is None or time > record.time + _MAX_AHEAD else time


def _looks_partial(value: bytes) -> bool:
    """A fragment that the prefilter could not have noticed is not treated as one on any path."""
    return len(value) >= FRAGMENT_SIZE or any(mark in value for mark in FRAGMENT_MARKS)


def _is_own(entry: Entry) -> bool:
    if "firstfault" in entry.message and _OWN_LOG.search(entry.message):
        return True
    logger = entry.document and entry.document.get("logger")
    return type(logger) is str and logger.partition(".")[0] == "firstfault"
