"""The prefilter may save work, but never change a signal."""

import pytest

from firstfault.detect import Matcher
from firstfault.ingest.peel import Peeler
from firstfault.kafka.batch import RecordList
from firstfault.kafka.reader import records
from tests.ingest.shippers import fluent_bit, fluentd
from tests.rig import batches
from tests.rig.reference import Exhaustive, awkward_records, example_lines, signals


@pytest.fixture(scope="module", params=["hyperscan", "aho-corasick"])
def fast(request, catalog):
    if request.param == "hyperscan":
        pytest.importorskip("hyperscan")
    return Matcher(catalog, request.param)


@pytest.fixture(scope="module")
def slow(catalog):
    return Exhaustive(catalog)


def test_every_example_line_gives_the_matches_of_trying_every_regex(catalog, fast, slow):
    for line in example_lines(catalog):
        assert fast.match(line) == slow.match(line), line


@pytest.mark.parametrize("codec", batches.CODECS)
def test_whole_batches_of_awkward_records_give_the_signals_of_decoding_each(catalog, fast, slow, codec):
    values = list(awkward_records(catalog, seed=codec, count=250))
    whole = [batches.wire(batches.encode(values[i : i + 50], codec)) for i in range(0, len(values), 50)]
    singly = [RecordList([record]) for batch in whole for record in records(batch)]

    expected = signals(slow, [(0, batch) for batch in singly])

    assert len(expected) > 60
    assert signals(fast, [(0, batch) for batch in whole]) == expected
    assert signals(fast, [(0, batch) for batch in singly]) == expected


def test_taking_the_metadata_off_changes_no_signal(catalog, fast, slow):
    values = list(awkward_records(catalog, seed=1, count=250, wraps=[fluent_bit, fluentd]))
    whole = [batches.wire(batches.encode(values[i : i + 50])) for i in range(0, len(values), 50)]

    expected = signals(slow, [(0, RecordList(list(records(batch)))) for batch in whole])

    assert len(expected) > 60
    assert all(map(Peeler().peel, whole))
    assert signals(fast, [(0, batch) for batch in whole]) == expected
