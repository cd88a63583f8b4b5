"""Picks out the records of an undecoded batch that may hold a keyword.

It may pick too many, never too few. A record spells its message differently from the cleaned line in three
ways: JSON's short escapes, which are searched for as extra spellings; `\\u00XX`; and colour codes. The
stretches around the last two are rewritten and searched again.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise, repeat

from firstfault.detect.prefilter import PrefilterName, build_prefilter
from firstfault.ingest import ESCAPE_STARTS, ESCAPES, FRAGMENT_MARKS, FRAGMENT_SIZE
from firstfault.model import Searchable

_ASCII = {form % code: bytes([code]) for form in (b"\\u%04x", b"\\u%04X") for code in range(0x20, 0x7F)}
_DISGUISE = re.compile(rb"(%s|\\u00[2-7][0-9a-fA-F])" % ESCAPES)
_DISGUISE_STARTS = sorted({*map(bytes.lower, ESCAPE_STARTS), *(b"\\u00%d" % digit for digit in range(2, 8))})

# Docker marks a fragment only by its size.
_DOCKER = b'{"log":"'


class Sieve:
    def __init__(self, keywords: Iterable[str], prefilter: PrefilterName) -> None:
        wanted = _shortest({s for keyword in keywords for s in _spellings(keyword)}) + list(FRAGMENT_MARKS)
        self._literals = [*wanted, *_DISGUISE_STARTS]
        self._wanted = len(wanted)
        self._sizes = list(map(len, self._literals))
        self._reach = max(self._sizes)
        self._find = build_prefilter(self._literals, prefilter)

    def records(self, batch: Searchable) -> list[int]:
        data = batch.data
        found = self._find(data)
        ends = [end for literal, end in found if literal < self._wanted]
        if len(ends) < len(found):
            disguises = [end - self._sizes[literal] for literal, end in found if literal >= self._wanted]
            ends += self._find_disguised(data, disguises)
        picked = {batch.index_at(end - 1) for end in ends}
        if len(data) > FRAGMENT_SIZE and data.find(_DOCKER, 0, FRAGMENT_SIZE) >= 0:
            probes = map(batch.index_at, range(0, len(data), FRAGMENT_SIZE // 2))
            picked.update(index for index, following in pairwise(probes) if index == following)
        return sorted(picked)

    def _find_disguised(self, data: bytes, disguises: list[int]) -> list[int]:
        """Where keywords end once the disguises at these positions are undone. Text far from them is left out."""
        pieces: list[bytes] = []
        origins: list[int] = []
        reach, done = self._reach, 0
        for disguise in filter(None, map(_DISGUISE.match, repeat(data), sorted(disguises))):
            start, end = disguise.span()
            if start < done:
                continue
            if start - done > 2 * reach:
                pieces.append(data[done : done + reach])
                origins.append(done)
                done = start - reach
            pieces.append(data[done:start] + _ASCII.get(disguise[0], b""))
            origins.append(done)
            done = end
        pieces.append(data[done : done + reach])
        origins.append(done)
        ends = [end for literal, end in self._find(b"".join(pieces)) if literal < self._wanted]
        starts = list(accumulate(map(len, pieces), initial=0)) if ends else []
        places = (bisect_right(starts, end - 1) - 1 for end in ends)
        return [origins[place] + end - starts[place] for end, place in zip(ends, places, strict=True)]


def _spellings(keyword: str) -> Iterator[bytes]:
    plain = keyword.lower().encode()
    in_json = plain.replace(b"\\", b"\\\\")
    for spelling in (plain, in_json, in_json.replace(b'"', b'\\"')):
        yield spelling
        yield spelling.replace(b"/", b"\\/")


def _shortest(literals: set[bytes]) -> list[bytes]:
    """Drop literals that contain another: they could only report the same record twice."""
    find = build_prefilter(ordered := sorted(literals), "aho-corasick")
    return [literal for own, literal in enumerate(ordered) if all(i == own for i, _ in find(literal))]
