"""The slow, plain way to detect, which every fast way must agree with, and logs that try to tell them apart."""

import random

from firstfault.catalog import SAMPLED
from firstfault.detect import Detector, Matcher
from firstfault.ingest import InputSettings
from firstfault.model import SECOND
from tests.ingest import shippers


class _EveryRecord:
    def records(self, batch):
        return list(range(len(batch)))


class Exhaustive(Matcher):
    """Decodes every record and tries every regex on every line."""

    def __init__(self, catalog):
        super().__init__(catalog, "aho-corasick")
        self.sieve = _EveryRecord()

    def candidates(self, line):
        return [pattern for pattern in self.catalog.roots if pattern.part not in SAMPLED]


def signals(matcher, batches):
    """The signals of (partition, batch) pairs, in a fixed order."""
    detector = Detector(matcher, InputSettings())
    for partition, batch in batches:
        detector.feed(partition, batch)
    return sorted(detector.drain().signals, key=lambda signal: (signal.job.key, signal.pattern, signal.slot))


def example_lines(catalog):
    examples = (
        example for pattern in catalog for example in (*pattern.examples.match, *pattern.examples.miss)
    )
    return [line for example in examples for line in example.splitlines()]


def awkward_records(catalog, seed, count, wraps=shippers.ALL):
    """Examples from the catalog in every envelope, with colour codes and JSON escapes inside their words."""
    rng = random.Random(seed)
    for number, line in enumerate(rng.sample(example_lines(catalog), count)):
        for _ in range(rng.choice([0, 0, 3, 30])):
            cut = rng.choice([i for i in range(len(line) + 1) if "\x1b" not in line[max(i - 7, 0) : i]])
            line = line[:cut] + rng.choice(["\x1b[0m", "\x1b[1;31m", "\x1b[K"]) + line[cut:]
        wrap = rng.choice(wraps)
        pod = shippers.Pod(job=f"job-{rng.randrange(20)}", index=rng.randrange(4))
        value = wrap(
            rng.choice(["", "[rank5]: ", " 12%|#  | 3/25\r"]) + line, pod, shippers.TIME + number * SECOND
        )
        if wrap in (shippers.fluent_bit, shippers.vector):
            value = value.replace(b"/", rb"\/").replace(
                *rng.choice([(b"'", rb"\u0027"), (b" o", rb" \u006F")])
            )
        yield value
