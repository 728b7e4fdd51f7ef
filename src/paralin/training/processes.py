"""One process for each GPU of this machine."""

import logging
import multiprocessing
import os
import tempfile
import threading
from collections.abc import Callable
from logging.handlers import QueueHandler, QueueListener
from pathlib import Path
from typing import Any

import torch
import torch.distributed
import torch.multiprocessing

from paralin.errors import InputError

log = logging.getLogger("paralin")


def run_in_processes(count: int, function: Callable[..., object], *arguments: Any) -> None:
    """Call `function` in `count` processes that accelerate finds joined. The first one's log comes here."""
    if 0 < torch.cuda.device_count() < count:
        raise InputError(f"`training.gpus` is {count}, but this job has only {torch.cuda.device_count()}.")
    records = multiprocessing.get_context("spawn").Queue()
    listener = QueueListener(records, *log.handlers)
    listener.start()
    threads = max(torch.get_num_threads() // count, 1)
    with tempfile.TemporaryDirectory() as scratch:
        try:
            torch.multiprocessing.spawn(
                _join, (count, threads, Path(scratch), records, function, arguments), nprocs=count
            )
        except torch.multiprocessing.ProcessRaisedException as error:
            for message in Path(scratch).glob("*.fault"):
                raise InputError(message.read_text(encoding="utf-8")) from error
            raise
        finally:
            listener.stop()


def _join(
    rank: int,
    count: int,
    threads: int,
    scratch: Path,
    records: Any,
    function: Callable[..., object],
    arguments: tuple[Any, ...],
) -> None:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    settings = {"RANK": rank, "LOCAL_RANK": rank, "WORLD_SIZE": count, "LOCAL_WORLD_SIZE": count}
    os.environ.update({name: str(value) for name, value in settings.items()}, OMP_NUM_THREADS=str(threads))
    torch.set_num_threads(threads)
    if rank == 0:
        log.addHandler(QueueHandler(records))
        log.setLevel(logging.INFO)
    # The processes meet through a file, so two jobs on one machine can't clash over a port.
    torch.distributed.init_process_group(
        "nccl" if torch.cuda.is_available() else "gloo",
        init_method=f"file://{scratch}/meeting",
        rank=rank,
        world_size=count,
    )
    try:
        function(*arguments)
    except InputError as error:
        (scratch / f"{rank}.fault").write_text(str(error), encoding="utf-8")
        raise
    torch.distributed.destroy_process_group()


def _end_with_parent() -> None:
    """A killed job must leave no process that holds a GPU or writes checkpoints."""
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
