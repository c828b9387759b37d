from queue import Queue
from threading import Semaphore

import pytest

from hand_pose_ros.nodes.worker import NewestOnly


def test_only_the_newest_waiting_item_is_worked_on():
    started, may_finish = Queue(), Semaphore(0)
    worker = NewestOnly(lambda item: (started.put(item), may_finish.acquire()))
    worker.offer(0)
    assert started.get(timeout=60) == 0
    for item in range(1, 100):
        worker.offer(item)
    may_finish.release(2)
    assert started.get(timeout=60) == 99
    assert worker.dropped == 98
    worker.close()


def test_a_failure_in_the_thread_reaches_the_caller():
    worker = NewestOnly(lambda item: 1 / item)

    def keep_offering():
        while True:
            worker.offer(0)

    with pytest.raises(ZeroDivisionError):
        keep_offering()
