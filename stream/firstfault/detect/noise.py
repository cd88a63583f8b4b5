"""Finds the keywords that make real logs expensive: each record that has one is decoded, match or not."""

from collections import Counter
from collections.abc import Iterable, Iterator

from firstfault.catalog import Pattern
from firstfault.detect.lane import Lane
from firstfault.detect.matcher import Matcher
from firstfault.ingest import InputSettings, Reader
from firstfault.model import Batch, Job, Source

# Decoding and trying a record costs about twenty times what skipping it does, so this share costs a tenth.
MAX_WASTED_SHARE = 0.005
MIN_WASTED = 20


class Noise:
    def __init__(self, matcher: Matcher, settings: InputSettings) -> None:
        self._matcher = matcher
        self._reader = Reader(settings, Job("lint"))
        self._wasted: Counter[str] = Counter()
        self._first: dict[str, Source] = {}
        self.records = self.hits = 0

    def feed(self, batch: Batch) -> None:
        if not len(batch):
            return
        lane = Lane(self._reader)
        hits = self._matcher.sieve.records(lane.add(batch))
        self.records += len(batch)
        self.hits += len(hits)
        for index in hits:
            record, texts = batch.record(index), [line.text for line in lane.lines(index)]
            if not any(map(self._matcher.match, texts)):
                # The prefilter may see the envelope too, so a keyword in a pod's labels counts.
                for keyword in self._matcher.keywords(b"\n".join([record.value, *map(str.encode, texts)])):
                    self._wasted[keyword] += 1
                    self._first.setdefault(keyword, record.source)

    def problems(self, patterns: Iterable[Pattern]) -> Iterator[str]:
        """The noisiest first."""
        roots = [pattern for pattern in patterns if not pattern.refines and pattern.part != "harmless"]
        for keyword, wasted in self._wasted.most_common():
            if wasted < max(MIN_WASTED, self.records * MAX_WASTED_SHARE):
                return
            for pattern in roots:
                if keyword in map(str.lower, pattern.keywords):
                    yield (
                        f"{self._matcher.catalog.places[pattern.id]}: {pattern.id}: the keyword {keyword!r} is in "
                        f"{wasted:,} records ({wasted / self.records:.1%}) that match nothing, "
                        f"first at {self._first[keyword]}; choose a rarer one"
                    )
