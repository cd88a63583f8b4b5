"""Takes the pod's metadata off Fluent Bit's and Fluentd's records, so that it is neither searched nor held.

It is most of a record, it comes last, and it is the same for a whole run of records. So one comparison for
each record finds where its message ends, and also who wrote it.
"""

from array import array
from bisect import bisect_right
from itertools import accumulate
from typing import NamedTuple

import orjson

from firstfault.ingest.entry import section, string
from firstfault.model import Batch, Frames, Record

_MARK = b',"kubernetes":{'

# All that a tail may hold. None of these can carry a message, or mark a fragment.
_METADATA = frozenset({"kubernetes", "docker", "cluster", "cluster_name", "tag", "host", "hostname"})

MAX_TAIL = 16 * 1024
MAX_KNOWN_BYTES = 16 << 20


class Tail(NamedTuple):
    data: bytes  # from `_MARK` to the end of the record's frame
    pod: bytes  # its uid


class Peeled:
    """A batch whose `data` is its records without their tails. `record` still gives a whole one."""

    __slots__ = ("_parse", "_starts", "data", "firsts", "tails")

    def __init__(self, frames: Frames, heads: list[bytes], firsts: list[int], tails: list[Tail]) -> None:
        self.data = b"".join(heads)
        # For each run of records, the index of the first and the tail that they share.
        self.firsts, self.tails = firsts, tails
        self._starts = array("I", accumulate(map(len, heads), initial=0))
        self._parse = frames.parse

    def __len__(self) -> int:
        return len(self._starts) - 1

    @property
    def size(self) -> int:
        return len(self.data) + sum(len(tail.data) for tail in set(self.tails))

    def index_at(self, position: int) -> int:
        return min(bisect_right(self._starts, position), len(self)) - 1

    def record(self, index: int) -> Record:
        head = self.data[self._starts[index] : self._starts[index + 1]]
        return self._parse(head + self.tails[bisect_right(self.firsts, index) - 1].data, index)


class Peeler:
    def __init__(self) -> None:
        self._known: dict[bytes, Tail] = {}
        self._size = 0

    def peel(self, batch: Batch) -> Peeled | None:
        """None unless every record ends in the metadata of one pod."""
        if not (frames := batch.frames()):
            return None
        data = batch.data
        heads: list[bytes] = []
        firsts, tails = [], []
        ending, size, start = _MARK, 0, 0
        for end in frames.ends:
            if data[(cut := end - size) : end] != ending or cut <= start:
                if (cut := data.find(_MARK, start, end)) < 0:
                    return None
                ending, size = data[cut:end], end - cut
                tail = self._known.get(ending) or self._learn(ending, frames.parse(data[start:end], 0))
                if tail is None:
                    return None
                firsts.append(len(heads))
                tails.append(tail)
            heads.append(data[start:cut])
            start = end
        peeled = Peeled(frames, heads, firsts, tails)
        # A shipper may pack several of its records into one of Kafka's, and then the others are in the head.
        return None if _MARK in peeled.data else peeled

    def _learn(self, ending: bytes, record: Record) -> Tail | None:
        metadata, _, framing = ending[1:].rpartition(b"}")
        if len(ending) > MAX_TAIL or framing.strip(b"\n\x00"):
            return None
        try:
            orjson.loads(record.value)
            fields = orjson.loads(b"{%b}" % metadata)
        except orjson.JSONDecodeError:
            return None
        if not (fields.keys() <= _METADATA and (pod := string(section(fields, "kubernetes").get("pod_id")))):
            return None
        self._size += len(ending)
        if self._size > MAX_KNOWN_BYTES:
            self.forget()
        return self._known.setdefault(ending, Tail(ending, pod.encode()))

    def forget(self) -> None:
        self._known, self._size = {}, 0
