import pytest

from firstfault.kafka.clients import Clients
from firstfault.kafka.settings import KafkaSettings
from firstfault.kafka.state import StateReader
from tests.rig.topics import create_topic, producer, unique

# For each key, its values in the order written, each with the tenure of its writer.
HISTORIES = {
    b"a later tenure": [(b"old", b"0:1"), (b"kept", b"1:2")],
    b"the same tenure": [(b"old", b"1:2"), (b"kept", b"1:2")],
    b"a frozen member": [(b"kept", b"1:2"), (b"stale", b"0:1")],
    b"frozen at its first write": [(b"kept", b"1:2"), (b"stale", b"1:1")],
    b"a frozen member's deletion": [(b"kept", b"1:2"), (None, b"0:1")],
    b"a group that expired": [(b"old", b"0:90"), (b"kept", b"1:1")],
    b"a writer that does not sign": [(b"old", b"1:2"), (b"kept", None)],
    b"a topic copied with other offsets": [(b"old", b"5000:2"), (b"kept", b"1:1")],
    b"nonsense": [(b"old", b"1:2"), (b"kept", b"\xff:")],
    b"deleted": [(None, b"1:2"), (b"stale", b"0:1")],
}


@pytest.mark.parametrize("read", ["batches", "records"])
def test_the_last_value_of_a_key_is_restored_unless_a_former_owner_wrote_it_late(kafka, read):
    topic, client = create_topic(kafka, unique("state")), producer(kafka)
    for key, history in HISTORIES.items():
        for value, tenure in history:
            client.produce(topic, value, key, 0, headers={"tenure": tenure} if tenure else {})
    assert client.flush(60) == 0
    state = StateReader(Clients([kafka], KafkaSettings(read=read)), topic, [0])

    assert any(list(state.read()))

    restored = {record.key: record.value for record in state.latest.values()}
    assert restored == dict.fromkeys(HISTORIES.keys() - {b"deleted"}, b"kept")
