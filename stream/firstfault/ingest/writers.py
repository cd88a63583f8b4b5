"""Tells the writers of a batch apart without decoding its records.

A field is trusted only if the batch has it exactly once for each
record, and text cannot imitate one, because a quote inside a JSON string is escaped. A record in doubt
gets None. Each pass is linear in the size of the batch.
"""

import re
from collections.abc import Hashable, Sequence
from functools import lru_cache
from itertools import groupby

from firstfault.ingest.carriers import SYSLOG_SENDER
from firstfault.ingest.identity import slurm_job
from firstfault.ingest.mapping import HEADER, KEY, TAG, Mapping
from firstfault.model import Batch

# A pod's uid is unique across namespaces and clusters. Fluent Bit and Fluentd, then Vector, then Filebeat.
_POD_UIDS = (
    (b'"pod_id":"', rb'"pod_id":"([^"]{8,64}+)"'),
    (b'"pod_uid":"', rb'"pod_uid":"([^"]{8,64}+)"'),
    (b'"pod":{', rb'"pod":\{(?:"(?:name|ip)":"[^"]*+",){0,2}"uid":"([^"]{8,64}+)"'),
)
_PATHS = tuple((b'"%b":' % key, b'"%b": ?"([^"]{1,1024}+)"' % key) for key in (b"path", b"filename", b"file"))

# Every key from which envelopes.py or events.py takes something that can name a job.
_KEYS = (
    *("pod_name", "namespace_name", "pod_namespace", "pod", "namespace", "involvedObject", "regarding"),
    *("labels", "pod_labels", "label", "attrs", "cluster", "cluster_name", "clusterName"),
    *("path", "file", "filename", "logStream", "log_stream", "log_stream_name"),
    *("host", "hostname", "_HOSTNAME", "HOSTNAME", "pod_node_name", "resourceLogs"),
)
_TAG_KEYS = ("SYSLOG_IDENTIFIER", "programname", "appname", "ident")
_NAMING_FIELDS = ("job", "namespace", "cluster", "node", "pod", "file", "labels")

# A string, a flat object or a bare word. Anything else leaves the pair ending in its colon.
_VALUE = rb'(?:\s*+(?:"[^"\\]*+(?:\\.[^"\\]*+)*+"|\{[^{}]*+\}|[\w-]++))?'

# A line that begins a JSON object, after any padding that decode.py allows.
_OBJECT = re.compile(rb'\n[ \t\r\x00\xef\xbb\xbf]*+\{[\s\x00]*+"')

# The end of an attribute's name and the start of its string value, in OTLP protobuf.
_PROTOBUF = re.compile(rb"(?s)\x12(?<=[a-z]\x12)[\x80-\xff]?.\n")


class Fingerprints:
    def __init__(self, mapping: Mapping, has_fallback: bool) -> None:
        places = [place for name in _NAMING_FIELDS for place in mapping.places.get(name, ())]
        self._needs_headers = any(place.startswith(HEADER) for place in places)
        self._built_in = set(places) <= {KEY}
        self._mapped = bool(places)
        # A fallback job outranks the host, which spares `scan` a pass over every time stamp.
        self._needs_senders = TAG in places or not has_fallback
        keys = [*_KEYS, *(_TAG_KEYS if TAG in places else ())]
        # Any tail of a dotted path may be the key that holds the value.
        keys += [place.split(".", dots)[-1] for place in places for dots in range(place.count(".") + 1)]
        name = b'"(?:%b)" ?:' % "|".join(map(re.escape, keys)).encode()
        self._names, self._pairs = re.compile(name), re.compile(name + _VALUE)

    def of(self, batch: Batch) -> Sequence[Hashable | None]:
        data, count = batch.data, len(batch)
        if not count or self._needs_headers:
            return [None] * count
        # A pod or a Slurm file outranks the key, which then need not be read.
        named = self._named(data, count)
        if named and not self._mapped:
            return named
        keys = batch.keys()
        found = named or self._unnamed(batch)
        if not keys:
            return found
        if found.count(b"") == count:
            return list(map({key: (b"", key) for key in set(keys)}.__getitem__, keys))
        return [None if each is None else (each, key) for each, key in zip(found, keys, strict=True)]

    def _named(self, data: bytes, count: int) -> list[bytes] | None:
        # Outside JSON nothing escapes a quote, so a program's text could pass for a shipper's field.
        head = data[: _head_size(data, count)]
        if not self._built_in or b'":' not in head or _PROTOBUF.search(head) or SYSLOG_SENDER.search(head):
            return None
        return _once_each(_POD_UIDS, data, count) or _slurm_files(data, count)

    def _unnamed(self, batch: Batch) -> Sequence[bytes | None]:
        data, count = batch.data, len(batch)
        if b"\x12" in data and _PROTOBUF.search(data):
            return [None] * count
        pairs = self._pairs.findall(data) if self._may_hold_envelopes(batch) else []
        senders = SYSLOG_SENDER.findall(data) if self._needs_senders else []
        if len(senders) in (0, count) and not len(pairs) % count:
            if not pairs:
                return senders or [b""] * count
            if joined := _join(pairs, senders, len(pairs) // count):
                return joined
        # Often only a few records are in doubt: a program has printed its settings as JSON.
        found: list[bytes | None] = [b""] * count
        for expression, marks in ((self._names, pairs), (SYSLOG_SENDER, senders)):
            for mark in expression.finditer(data) if marks else ():
                found[batch.index_at(mark.start())] = None
        return found

    def _may_hold_envelopes(self, batch: Batch) -> bool:
        """JSON after other words on a line, as MLPerf logs it, is only text."""
        if b"{" not in batch.data:
            return False
        if not batch.frames():
            return bool(_OBJECT.search(b"\n" + batch.data))
        marks = self._names.finditer(batch.data)
        named = (index for index, _ in groupby(batch.index_at(mark.start()) for mark in marks))
        return any(_OBJECT.search(b"\n" + batch.record(index).value) for index in named)


def _head_size(data: bytes, count: int) -> int:
    """Enough for the first few records, which suggest what to look for in the rest."""
    return 2 * len(data) // count + 1024


def _once_each(markers: tuple[tuple[bytes, bytes], ...], data: bytes, count: int) -> list[bytes] | None:
    mean = len(data) // count
    for marker, source in markers:
        if data.find(marker, 0, _head_size(data, count)) >= 0:
            # The next one is most of a record away, and skipping costs nothing. A miss shows in the count.
            for skip in (min(mean * 5 // 8 // 32 * 32, 4096), 0):
                if len(found := _skipping(source, skip).findall(data)) == count:
                    return found
    return None


def _slurm_files(data: bytes, count: int) -> list[bytes] | None:
    """A Slurm file names its job, but two clusters can give out the same id."""
    paths = _once_each(_PATHS, data, count)
    if paths and all(map(_is_slurm_file, set(paths))) and b'"cluster' not in data:
        return paths
    return None


@lru_cache(maxsize=4096)
def _is_slurm_file(path: bytes) -> bool:
    return slurm_job(path.decode(errors="replace").replace("\\/", "/")) is not None


@lru_cache(maxsize=512)
def _skipping(source: bytes, skip: int) -> re.Pattern[bytes]:
    return re.compile(b"%b.{0,%d}+" % (source, skip), re.DOTALL)


def _join(pairs: list[bytes], senders: list[bytes], width: int) -> list[bytes] | None:
    """Deals the pairs out to the records, if that gives every record the same keys, once each."""
    rows = list(zip(*[iter(pairs)] * width, strict=True))
    fingerprints = {row: b",".join(sorted(row)) for row in set(rows)}
    shapes = {frozenset(pair.split(b'"', 2)[1] for pair in row) for row in fingerprints}
    if len(shapes) > 1 or len(shapes.pop()) < width:
        return None
    if any(pair.endswith(b":") for row in fingerprints for pair in row):
        return None
    joined = list(map(fingerprints.__getitem__, rows))
    return list(map(bytes.__add__, joined, senders)) if senders else joined
