import time

from examples.demo import fleet
from tests.rig.topics import producer


def test_partitions_with_no_records_do_not_hold_back_a_verdict_that_waits_for_silence(pipeline):
    # With no rank or launcher to report it, this fault is an error only once the job has been silent for long.
    job = fleet.Job("silent", 8, time.time() - 400).say(0, fleet.OUT_OF_MEMORY)
    client = producer(pipeline.bootstrap)
    assert len(client.list_topics(pipeline.logs, 60).topics[pipeline.logs].partitions) > 1
    for value in fleet.shipped([job]):
        client.produce(pipeline.logs, value, partition=0)
    assert client.flush(60) == 0

    pipeline.start().ready()

    assert pipeline.events().wait_for("silent", severity="error")["class"] == "memory.device_oom"
