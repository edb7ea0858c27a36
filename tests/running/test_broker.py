from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from kombu import Connection

from reviewplatform.broker import Transport


@pytest.fixture
def queue(tmp_path):
    @contextmanager
    def connect(name="jobs"):
        options = {"path": str(tmp_path / "broker.sqlite3")}
        with (
            Connection(transport=Transport, transport_options=options) as connection,
            connection.SimpleQueue(name, no_ack=True) as opened,
        ):
            yield opened

    return connect


def drain(queue, name="jobs"):
    with queue(name) as opened:
        taken = []
        while opened.qsize():
            try:
                taken.append(opened.get_nowait().payload)
            except opened.Empty:
                continue
        return taken


def test_messages_outlive_their_sender_and_keep_their_order_and_queue(queue):
    with queue("jobs") as jobs, queue("training") as training:
        for n in range(3):
            jobs.put(n)
            training.put(f"é{n}")
    assert drain(queue, "training") == ["é0", "é1", "é2"]
    assert drain(queue) == [0, 1, 2]
    assert drain(queue) == []


def test_senders_and_takers_at_once_lose_and_double_nothing(queue):
    def send_and_take(first):
        with queue() as opened:
            for n in range(first, first + 200):
                opened.put(n)
        return drain(queue)

    with ThreadPoolExecutor(4) as pool:
        taken = [n for part in pool.map(send_and_take, range(0, 800, 200)) for n in part]
    assert sorted(taken) == list(range(800))


@pytest.mark.parametrize("damage", ["deleted", "cut", "overwritten"])
def test_a_sender_and_a_taker_find_each_other_again_after_the_file_is_damaged(queue, tmp_path, damage):
    with queue() as first:
        first.put("lost")
    path = tmp_path / "broker.sqlite3"
    if damage != "deleted":
        path.write_bytes(path.read_bytes()[:100] if damage == "cut" else b"no database" * 1000)
    with queue() as sender, queue() as taker:
        if damage == "deleted":
            assert sender.qsize() == taker.qsize() == 1
            path.unlink()
        sender.put("kept")
        assert taker.get_nowait().payload == "kept"
    assert drain(queue) == []
