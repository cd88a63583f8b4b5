"""The one read-process-write loop, which detect and correlate both run.

Invariants:
- A stage's memory is a function of committed state and of input from the committed offsets. So on any doubt,
  an error or a new generation, all of it is thrown away and rebuilt.
- Output and offsets are committed together, under the generation at which that memory was built. The broker
  refuses an old generation, and that is the only fence against a replica that has lost its partitions.
"""

import logging
import threading
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing, suppress
from itertools import groupby
from typing import Any, NamedTuple, Protocol

from kafka import OffsetAndMetadata, TopicPartition, errors
from kafka.coordinator.assignors.roundrobin import RoundRobinPartitionAssignor
from kafka.structs import MemberState

from firstfault.kafka.clients import Clients, each
from firstfault.kafka.reader import BatchReader
from firstfault.kafka.stage import Message, Reading, Stage
from firstfault.kafka.state import StateReader, Tenure
from firstfault.model import FirstfaultError

log = logging.getLogger(__name__)

# In seconds.
COMMIT_EVERY = 1.0
COMMIT_SOONEST = 0.25
# Each commit takes a census of every job. A worker that is short of CPU would spend on that what it needs to catch up.
COMMIT_BEHIND = 5.0
POLL = 0.1
RETRY_AFTER = 1.0
CLOSE_WITHIN = 5
# Longer than a dead replica's transaction can stay open.
OFFSETS_WITHIN = 60

# In records: about a second's work.
BACKLOG = 100_000


class Route(NamedTuple):
    group: str
    inputs: Sequence[str]
    state: str | None = None
    from_beginning: bool = True


class Watch(Protocol):
    """The loop's line to whoever supervises it."""

    @property
    def stopping(self) -> bool: ...

    def beat(self, *, ready: bool) -> None:
        """The loop has made progress."""

    def failed(self) -> None:
        """The loop is starting over."""


def run_loop(clients: Clients, route: Route, stage: Stage, watch: Watch, worker_id: str) -> None:
    """Runs until `watch.stopping`. Raises only what starting over cannot mend."""
    while not watch.stopping:
        try:
            with ExitStack() as stack:
                _Session(clients, route, stage, watch, worker_id, stack).run()
        except errors.AuthorizationError as error:
            raise FirstfaultError(
                f"Kafka refused group {route.group}: {error}; see the ACLs in the docs"
            ) from None
        except (errors.KafkaError, OSError) as error:
            log.warning("starting over from the committed offsets: %s", error)
            watch.failed()
            time.sleep(RETRY_AFTER)


class _Session:
    """One consumer and one producer. An aborted producer keeps stale offsets, so neither outlives an error."""

    def __init__(
        self, clients: Clients, route: Route, stage: Stage, watch: Watch, worker_id: str, stack: ExitStack
    ) -> None:
        self._clients, self._route, self._stage, self._watch = clients, route, stage, watch
        self._transactional = clients.settings.delivery == "exactly-once"
        self._producer = clients.producer(f"{route.group}.{worker_id}" if self._transactional else None)
        stack.callback(self._producer.abandon)
        if self._transactional:
            self._init_transactions()
        self._consumer = clients.consumer(
            route.group, partition_assignment_strategy=[RoundRobinPartitionAssignor]
        )
        stack.callback(self._leave)
        self._reader = BatchReader(self._consumer, whole_batches=clients.settings.read == "batches")
        self._consumer.subscribe(list(route.inputs))
        # A leader that joins before it knows the partitions assigns none, and all have to join again.
        self._consumer.partitions_for_topic(route.inputs[0])
        self._member: Any = None
        self._assigned: list[TopicPartition] = []
        self._stored: dict[TopicPartition, OffsetAndMetadata] = {}
        self._tenures: dict[tuple[str, int], Tenure] = {}
        self._committed_at = 0.0

    def run(self) -> None:
        while not self._watch.stopping:
            batches, polled_at = self._reader.poll(POLL), time.monotonic()
            member = self._consumer.group_metadata()
            # After a poll time-out the generation is -1, which brokers do not fence.
            if member.state != MemberState.STABLE or member.generation_id < 0:
                self._member = None
            elif member != self._member:
                self._resume(member)
            else:
                behind = self._is_behind()
                longest = COMMIT_BEHIND if behind else COMMIT_EVERY
                for partition, batch in batches:
                    self._stage.feed(partition, batch)
                    # One poll of a backlog can be more work than a slow worker does before it is evicted.
                    if self._stage.full or time.monotonic() - max(polled_at, self._committed_at) >= longest:
                        self._commit()
                        if not self._stays(member):
                            break
                if self._member and self._commit_is_due(behind and self._is_behind()):
                    self._catch_up_with_markers()
                    self._commit()
        if self._member and self._member == self._consumer.group_metadata():
            self._commit()

    def _stays(self, member: Any) -> bool:
        """Polls for no records, so that a long backlog neither times this member out nor holds up a rebalance."""
        self._consumer.pause(*self._assigned)
        self._consumer.poll(timeout_ms=10)
        self._consumer.resume(*self._consumer.paused())
        if not self._holds(member):
            self._member = None
        return self._member is not None

    def _leave(self) -> None:
        # Closing waits on the client's I/O thread with no time-out, and that thread may be what went wrong.
        closer = threading.Thread(target=self._close_consumer, daemon=True)
        closer.start()
        closer.join(CLOSE_WITHIN)

    def _close_consumer(self) -> None:
        with suppress(errors.KafkaError):
            self._consumer.close(timeout_ms=2000)

    def _init_transactions(self) -> None:
        try:
            self._producer.init_transactions()
        except (errors.IncompatibleBrokerVersion, errors.UnsupportedVersionError):
            raise FirstfaultError(
                "this broker has no transactions; set `kafka.delivery: at-least-once`"
            ) from None

    def _resume(self, member: Any) -> None:
        self._member = None
        self._watch.beat(ready=False)
        self._assigned = sorted(self._consumer.assignment())
        # This waits for the last owner's open transaction, so that the state read next is final.
        if (offsets := self._starting_offsets(member)) is None:
            return
        self._stage.reset(self._assigned)
        repairs = self._restore(self._route.state, member) if self._route.state and self._assigned else []
        if repairs is None or not self._holds(member):
            return
        for tp, offset in offsets.items():
            self._consumer.seek(tp, offset)
        self._reader.consumed, self._stored = offsets, _to_commit(offsets)
        if repairs:
            self._write(repairs, offsets, member)
        self._member, self._committed_at = member, time.monotonic()
        log.info("reading %s", ", ".join(f"{tp.topic}[{tp.partition}]" for tp in self._assigned) or "nothing")
        self._watch.beat(ready=True)

    def _restore(self, topic: str, member: Any) -> list[Message] | None:
        """Returns the state that must be written again, or None if the partitions were lost meanwhile."""
        state = StateReader(self._clients, topic, [tp.partition for tp in self._assigned])
        with closing(state.read()) as polls:
            for advanced in polls:
                if not self._holds(member):
                    return None
                if advanced:
                    self._watch.beat(ready=False)
        self._reader.skipped += state.skipped
        self._tenures = {tp: Tenure(end, member.generation_id) for tp, end in state.ends.items()}
        for record in state.latest.values():
            self._stage.restore(record)
        kept = {key: state.latest.get(key) for key in state.overruled}
        return [Message(topic, *key, record.value if record else None) for key, record in kept.items()]

    def _holds(self, member: Any) -> bool:
        return not self._watch.stopping and self._consumer.group_metadata() == member

    def _starting_offsets(self, member: Any) -> dict[TopicPartition, int] | None:
        """A topic is begun at its end only once. A partition added to it later is read from its start.

        The owner of partition 0 begins it for the whole group. Until it has, the others get None.
        """
        consumer = self._consumer
        for topic in () if self._route.from_beginning else {tp.topic for tp in self._assigned}:
            if self._committed(first := TopicPartition(topic, 0)) is None:
                if first not in self._assigned:
                    return None
                whole = [TopicPartition(topic, n) for n in consumer.partitions_for_topic(topic)]
                unread = [tp for tp in whole if self._committed(tp) is None]
                self._write([], each(consumer.end_offsets, unread), member)
        offsets = {tp: self._committed(tp) for tp in self._assigned}
        new = [tp for tp, offset in offsets.items() if offset is None]
        known = {tp: offset for tp, offset in offsets.items() if offset is not None}
        return known | each(consumer.beginning_offsets, new)

    def _committed(self, tp: TopicPartition) -> int | None:
        return self._consumer.committed(tp, timeout_ms=OFFSETS_WITHIN * 1000)  # type: ignore[no-any-return]

    def _is_behind(self) -> bool:
        return sum(self._reader.lag(tp) or 0 for tp in self._assigned) > BACKLOG

    def _commit_is_due(self, behind: bool) -> bool:
        elapsed = time.monotonic() - self._committed_at
        if behind:
            return elapsed >= COMMIT_BEHIND
        return elapsed >= COMMIT_EVERY or (elapsed >= COMMIT_SOONEST and self._stage.pressing)

    def _catch_up_with_markers(self) -> None:
        """With every polled batch fed, the position also covers transaction markers and aborted batches."""
        for tp in self._assigned:
            if (position := self._consumer.position(tp, timeout_ms=100)) is not None:
                self._reader.consumed[tp] = position

    def _commit(self) -> None:
        if self._assigned:
            self._write(self._stage.drain(self._reading()), self._reader.consumed, self._member)
            self._stage.committed()
        self._committed_at = time.monotonic()
        self._watch.beat(ready=True)

    def _reading(self) -> Reading:
        consumer, reader = self._consumer, self._reader
        skipped, reader.skipped = reader.skipped, Counter()
        return Reading(
            lag={tp: reader.lag(tp) for tp in self._assigned},
            partitions={topic: len(consumer.partitions_for_topic(topic)) for topic in self._route.inputs},
            skipped=skipped,
            whole_batches=reader.whole_batches,
        )

    def _write(self, messages: Sequence[Message], offsets: Mapping[TopicPartition, int], member: Any) -> None:
        """The commit order. Offsets go in every transaction, input or none, because they carry the fence."""
        commit, producer = _to_commit(offsets), self._producer
        if self._transactional:
            producer.begin_transaction()
            self._send(messages)
            try:
                producer.in_time(producer.send_offsets_to_transaction, commit, member)
            except errors.CommitFailedError:
                # If this worker is stopping, nothing else would free the readers until the transaction timed out.
                producer.in_time(producer.abort_transaction)
                raise
            producer.in_time(producer.commit_transaction)
        else:
            for _, same_topic in groupby(messages, key=lambda message: message.topic):
                # Nothing fences these writes. If the partitions are still ours, a successor will see the last.
                self._consumer.commit(self._stored, timeout_ms=30_000)
                if self._consumer.group_metadata().generation_id != member.generation_id:
                    raise errors.CommitFailedError("the group has moved on")
                self._send([self._signed(message) for message in same_topic])
            self._consumer.commit(commit, timeout_ms=30_000)
        self._stored = commit

    def _signed(self, message: Message) -> Message:
        tenure = self._tenures.get((message.topic, message.partition))
        return message._replace(headers=[*message.headers, tenure.header]) if tenure else message

    def _send(self, messages: Sequence[Message]) -> None:
        sent = [
            self._producer.send(m.topic, m.value, m.key, headers=list(m.headers), partition=m.partition)
            for m in messages
        ]
        # After its transaction has timed out, the client holds some batches for minutes without failing them.
        self._producer.flush(self._producer.config["transaction_timeout_ms"] / 1000)
        for future in sent:
            future.get()


def _to_commit(offsets: Mapping[TopicPartition, int]) -> dict[TopicPartition, OffsetAndMetadata]:
    return {tp: OffsetAndMetadata(offset, "", -1) for tp, offset in offsets.items()}
