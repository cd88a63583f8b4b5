"""A fleet that logs in real time, in which jobs fail: how long until each is an event?"""

import json
import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from confluent_kafka import Consumer, TopicPartition

from benchmarks.logs import Log
from benchmarks.stream import daemon_on
from benchmarks.topic import LARGE, PARTITIONS, filled
from benchmarks.usage import WrongResult, so_far
from benchmarks.workload import Fleet
from examples.demo import fleet as demo
from tests.rig.topics import producer, unique

FAILURES_A_SECOND = 4
WARM_UP = 5


class Live(NamedTuple):
    latencies: list[float]  # in seconds, from the fatal line's send to the read of its event, in order
    records: int
    seconds: float
    cpu: float
    memory: float


def live(bootstrap: str, logs: Sequence[Log], jobs: int, pace: int, seconds: int, folder: Path) -> Live:
    """Each of the jobs logs `pace` lines a second."""
    rate = jobs * pace
    heads = [log.head((WARM_UP + seconds) * pace) for log in logs if log.fault is None]
    fleet = Fleet(heads, "healthy", 2 * rate * (WARM_UP + seconds))
    with filled(bootstrap, ()) as topic, daemon_on(topic, folder) as (daemon, prefix):
        pid = daemon.ready().process.pid
        client = producer(bootstrap, **{"compression.type": "lz4", "queue.buffering.max.messages": 0})
        with closing(_Failures(bootstrap, f"{prefix}.events")) as failures:
            records = fleet.records("json", jobs, pace, live=True)
            began, before, sent = time.time(), so_far(pid).cpu, 0
            while (elapsed := time.time() - began) < WARM_UP + seconds:
                if sent > rate * (elapsed - 1):  # a shipper sends each second's lines when it is over
                    failures.listen(0.005)
                    continue
                for moment, _, value in islice(records, LARGE):
                    client.produce(
                        topic.name, value, None, sent // LARGE % PARTITIONS, timestamp=int(moment * 1000)
                    )
                sent += LARGE
                while len(failures.sent) < (elapsed - WARM_UP) * FAILURES_A_SECOND:
                    for value in failures.another():
                        client.produce(topic.name, value, None, len(failures.sent) % PARTITIONS)
                client.poll(0)  # or what has been delivered still counts against its queue
                failures.listen(0)
            cpu = so_far(pid).cpu - before
            client.flush(60)
            while len(failures.latencies) < len(failures.sent):
                if time.time() - began > elapsed + 120:
                    raise WrongResult(
                        f"{len(failures.latencies)} of {len(failures.sent)} failures gave an event"
                    )
                failures.listen(0.005)
        memory = so_far(pid).memory
    return Live(sorted(failures.latencies.values()), sent, elapsed - 1, cpu, memory)


class _Failures:
    def __init__(self, bootstrap: str, events: str) -> None:
        options = {"bootstrap.servers": bootstrap, "group.id": unique("bench"), "fetch.wait.max.ms": 20}
        self._consumer = Consumer(options | {"enable.auto.commit": False, "log_level": 0})
        partitions = self._consumer.list_topics(timeout=30).topics[events].partitions
        self._consumer.assign([TopicPartition(events, partition, 0) for partition in partitions])
        self.sent: dict[str, float] = {}
        self.latencies: dict[str, float] = {}

    def another(self) -> Iterator[bytes]:
        job = demo.Job(f"failing-{len(self.sent)}", 8, time.time(), first_node=len(self.sent))
        self.sent[job.name] = job.clock
        return iter(demo.shipped([job.raise_(3, demo.OUT_OF_MEMORY).exit()]))

    def listen(self, seconds: float) -> None:
        for message in self._consumer.consume(100, seconds):
            if not message.error() and (event := json.loads(message.value()))["severity"] == "error":
                if (job := event["job"]["name"]) not in self.sent:
                    raise WrongResult(f"a false alarm for {job}: {event['pattern']}")
                self.latencies.setdefault(job, time.time() - self.sent[job])

    def close(self) -> None:
        self._consumer.close()
