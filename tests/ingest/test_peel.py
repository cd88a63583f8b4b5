import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from firstfault.ingest import InputSettings, Reader
from firstfault.ingest.peel import Peeler
from firstfault.ingest.settings import Fields
from firstfault.kafka.reader import records
from tests.ingest.shippers import Pod, fluent_bit, fluentd, vector
from tests.rig.batches import encode, wire

PODS = [Pod(job=job, index=index) for job in ("a", "b") for index in (1, 2)]
IMITATION = f'","kubernetes":{{"pod_id":"{PODS[0].uid}"}}}}'

lines = st.tuples(st.text(max_size=30) | st.sampled_from([IMITATION, "x" * 9000]), st.sampled_from(PODS))


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(st.lists(lines, min_size=1, max_size=20), st.sampled_from([fluent_bit, fluentd]))
def test_a_peeled_batch_has_the_same_records_and_a_run_for_each_pod(lines, wrap):
    batch = wire(encode([wrap(text, pod) for text, pod in lines]))

    peeled = Peeler().peel(batch)

    assert list(records(peeled)) == list(records(batch))
    pods = dict(zip(peeled.firsts, (tail.pod for tail in peeled.tails), strict=True))
    for index, (_, pod) in enumerate(lines):
        assert pods[max(first for first in pods if first <= index)] == pod.uid.encode()


def test_what_is_left_has_each_message_in_its_own_record_and_no_metadata():
    values = [fluent_bit(f"<{n}>" + "." * n, PODS[n % 3]) for n in range(0, 300, 7)]

    peeled = Peeler().peel(wire(encode(values)))

    assert [peeled.index_at(peeled.data.index(b"<%d>" % n)) for n in range(0, 300, 7)] == [
        *range(len(values))
    ]
    assert b"pod_name" not in peeled.data
    assert peeled.size < sum(map(len, values))


@pytest.mark.parametrize(
    "odd",
    [
        pytest.param(b"a plain line", id="no envelope"),
        pytest.param(vector("another shipper"), id="another shipper"),
        pytest.param(b"it said " + fluent_bit("so", PODS[1]), id="an envelope inside text"),
        pytest.param(fluent_bit("first", PODS[1]) + b"\n" + fluent_bit("second"), id="two in one record"),
        pytest.param(fluent_bit("")[:-1] + b',"message":"after the metadata"}', id="a message in the tail"),
        pytest.param(fluent_bit("cut")[:-1] + b',"partial_message":"true"}', id="a fragment's mark"),
        pytest.param(b'{"log":%b}' % fluent_bit("nested"), id="an envelope inside another"),
        pytest.param(fluent_bit("nameless").replace(b"pod_id", b"other"), id="no uid"),
        pytest.param(b"", id="empty"),
    ],
)
def test_a_batch_is_left_whole_if_one_record_does_not_end_in_its_pod(odd):
    peeler, usual = Peeler(), fluent_bit("usual")

    assert peeler.peel(wire(encode([usual, usual])))
    assert peeler.peel(wire(encode([usual, odd, usual]))) is None


def test_a_batch_is_left_whole_if_headers_or_mapped_fields_could_name_the_job():
    values = [fluent_bit("usual")]
    plain, with_headers = wire(encode(values)), wire(encode(values, headers=[("job", b"a")]))

    assert Reader(InputSettings()).sort(plain).batch is not plain
    assert Reader(InputSettings()).sort(with_headers).batch is with_headers
    assert Reader(InputSettings(fields=Fields(job="stream"))).sort(plain).batch is plain
