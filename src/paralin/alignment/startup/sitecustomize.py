"""Python loads this into MFA's process, where it ends the second of idling after each of MFA's steps.

MFA learns that its worker thread has finished from a `get(timeout=1)` that times out, some hundred times in
one training. Here that call gives up as soon as the queue is empty and no worker is left.
"""

import queue
import threading
from typing import Any

_get = queue.Queue.get


def _get_while_workers_run(self: queue.Queue, block: bool = True, timeout: float | None = None) -> Any:
    if timeout != 1 or threading.current_thread() is not threading.main_thread():
        return _get(self, block, timeout)
    while True:
        working = any(type(thread).__name__ == "KaldiProcessWorker" for thread in threading.enumerate())
        others = any(not thread.daemon for thread in threading.enumerate()[1:])
        try:
            return _get(self, block, timeout if others and not working else 0.01)
        except queue.Empty:
            if not working:
                raise


queue.Queue.get = _get_while_workers_run  # type: ignore[method-assign]
