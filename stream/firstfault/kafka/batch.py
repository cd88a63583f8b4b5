"""Record batches that can be searched whole. Only the records asked for are ever parsed."""

from bisect import bisect_right
from collections.abc import Sequence
from functools import partial
from itertools import accumulate, repeat
from struct import Struct
from typing import NamedTuple

from crc32c import crc32c

from firstfault.kafka.codecs import Damaged, decompress
from firstfault.model import Frames, Record, Source

MILLISECOND = 1_000_000

_HEADER = Struct(">qiibIhiqqqhii")
_CHECKED_FROM = 21
_CODEC, _LOG_APPEND_TIME, _TRANSACTIONAL, _CONTROL = 0x07, 0x08, 0x10, 0x20

_NULL = b"\x01"  # a length of -1

# The size of a record together with its length, by its first two bytes. Those hold any length under
# 8 KiB. Longer and negative ones have None.
_STEPS: list[Sequence[int | None]] = [[None] * 256] * 256
_STEPS[0x00:0x80:2] = ([1 + size] * 256 for size in range(0x40))
_STEPS[0x80::2] = ([*range(2 + size, 2 + 0x2000, 0x40), *[None] * 0x80] for size in range(0x40))


class Header(NamedTuple):
    """The fixed part of a batch in message format 2."""

    base_offset: int
    length: int
    leader_epoch: int
    magic: int
    crc: int
    attributes: int
    last_offset_delta: int
    first_time: int
    max_time: int
    producer_id: int
    producer_epoch: int
    base_sequence: int
    records: int

    @classmethod
    def of(cls, raw: memoryview) -> "Header":
        return cls._make(_HEADER.unpack_from(raw))

    @property
    def transactional(self) -> bool:
        return bool(self.attributes & _TRANSACTIONAL)

    @property
    def control(self) -> bool:
        return bool(self.attributes & _CONTROL)

    def intact(self, raw: memoryview) -> bool:
        return self.magic == 2 and crc32c(raw[_CHECKED_FROM:]) == self.crc


HEADER_SIZE = _HEADER.size


class WireBatch:
    """A batch as the broker sent it, decompressed."""

    __slots__ = ("_parse", "_starts", "data")

    def __init__(
        self, topic: str, partition: int, header: Header, raw: memoryview, first_offset: int = 0
    ) -> None:
        """A fetch can start inside a batch: records before `first_offset` are left out. Raises `Damaged`."""
        self._parse = partial(_parse, topic, partition, header)
        self.data = decompress(header.attributes & _CODEC, raw[HEADER_SIZE:])
        self._starts = _walk(self.data, header.records)
        if first_offset > header.base_offset:
            skipped = bisect_right(range(len(self)), first_offset - 1, key=self._offset)
            cut = self._starts[skipped] if skipped < len(self) else len(self.data)
            self.data, self._starts = self.data[cut:], [start - cut for start in self._starts[skipped:]]

    def __len__(self) -> int:
        return len(self._starts)

    def index_at(self, position: int) -> int:
        return max(bisect_right(self._starts, position) - 1, 0)

    def record(self, index: int) -> Record:
        # A field cannot reach into the next record, or a few bytes could each claim the whole batch.
        end = self._starts[index + 1] if index + 1 < len(self._starts) else None
        return self._parse(self.data[self._starts[index] : end], index)

    def frames(self) -> Frames:
        return Frames([*self._starts[1:], len(self.data)], self._parse)

    def keys(self) -> Sequence[bytes | None] | None:
        try:
            keys = _keys(self.data, self._starts)
        except IndexError:
            keys = [self.record(index).key for index in range(len(self))]
        return keys if keys.count(None) < len(keys) else None

    def _offset(self, index: int) -> int:
        return self.record(index).source.offset or 0


class RecordList:
    """Records that the client has already decoded, made searchable in the same way."""

    def __init__(self, records: Sequence[Record]) -> None:
        self._records = records
        self._ends = list(accumulate(len(record.value) + 1 for record in records))
        self.data = b"\n".join(record.value for record in records)

    def __len__(self) -> int:
        return len(self._records)

    def index_at(self, position: int) -> int:
        return bisect_right(self._ends, position)

    def record(self, index: int) -> Record:
        return self._records[index]

    def frames(self) -> None:
        return None

    def keys(self) -> Sequence[bytes | None] | None:
        keys = [record.key for record in self._records]
        return keys if any(keys) else None


def _walk(data: bytes, count: int) -> list[int]:
    """Where each record starts. This runs for every record, so the usual one takes a single look-up."""
    starts: list[int] = []
    position, steps = 0, _STEPS
    try:
        # Each step advances, so a false count ends in an IndexError.
        for _ in repeat(None, count):
            starts.append(position)
            position += steps[data[position]][data[position + 1]] or _long_step(data, position)
    except IndexError:
        raise Damaged("framing") from None
    if position != len(data) or count < 0:
        raise Damaged("framing")
    return starts


def _long_step(data: bytes, position: int) -> int:
    size, end = _varint(data, position)
    if size < 0:
        raise Damaged("framing")
    return end - position + size


def _parse(topic: str, partition: int, header: Header, data: bytes, index: int) -> Record:
    try:
        position = 0
        while data[position] > 0x7F:
            position += 1
        time_delta, position = _varint(data, position + 2)  # past the length and the attributes
        offset_delta, position = _varint(data, position)
        key, position = _field(data, position)
        value, position = _field(data, position)
        headers = _headers(data, position) if data[position] else []
    except IndexError:
        # Brokers check each record's fields before they store it, so this is only a backstop.
        return Record(b"", Source(None, None, topic, partition, header.base_offset + index))
    time = header.max_time if header.attributes & _LOG_APPEND_TIME else header.first_time + time_delta
    source = Source(None, None, topic, partition, header.base_offset + offset_delta)
    return Record(value or b"", source, time * MILLISECOND, key, headers)


def _keys(data: bytes, starts: list[int]) -> list[bytes | None]:
    """The fields before a key are stepped over, and a key like the last is not read again."""
    keys: list[bytes | None] = []
    key, spelt, size = None, _NULL, 1
    for at in starts:
        while data[at] > 0x7F:  # the length, then a byte of attributes
            at += 1
        at += 2
        while data[at] > 0x7F:  # the time
            at += 1
        at += 1
        while data[at] > 0x7F:  # the offset
            at += 1
        at += 1
        if data[at : at + size] != spelt:
            end = starts[len(keys) + 1] if len(keys) + 1 < len(starts) else len(data)
            key, size = _field(data[at:end], 0)
            if at + size > end:
                raise IndexError("a key leaves its record")
            spelt = data[at : at + size]
        keys.append(key)
    return keys


def _headers(data: bytes, position: int) -> list[tuple[str, bytes | None]]:
    count, position = _varint(data, position)
    headers = []
    for _ in range(count):
        name, position = _field(data, position)
        content, position = _field(data, position)
        headers.append(((name or b"").decode(errors="replace"), content))
    return headers


def _varint(data: bytes, position: int) -> tuple[int, int]:
    value, shift = data[position], 7
    if value > 0x7F:
        value -= 0x80
        while (byte := data[position := position + 1]) > 0x7F and shift < 63:
            value += (byte - 0x80) << shift
            shift += 7
        value += byte << shift
    return ~(value >> 1) if value & 1 else value >> 1, position + 1


def _field(data: bytes, position: int) -> tuple[bytes | None, int]:
    size, position = _varint(data, position)
    return (None, position) if size < 0 else (data[position : position + size], position + size)
