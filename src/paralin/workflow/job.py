"""Run one planned job: `python -m paralin.workflow.job RESULTS STAGE KEY [THREADS [GPUS]]`.

The job's arguments become its function's keyword arguments, converted to their annotated types. The product
enters the store only if the function ends well, and if all that it read is what its key names.
"""

import fcntl
import gc
import inspect
import json
import logging
import os
import resource
import sys
import time
import traceback
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from pydantic import validate_call

from paralin.base.storage import atomic, remove
from paralin.base.store import Store
from paralin.base.terminal import disk_is_full
from paralin.encoders.cuda import usable_gpu
from paralin.errors import InputError
from paralin.workflow.failures import clear_failure, note_failure
from paralin.workflow.gpus import free_gpus
from paralin.workflow.inputs import Inputs
from paralin.workflow.paths import call_path, log_path
from paralin.workflow.provenance import column_digests, versions
from paralin.workflow.upgrade import JOBS

log = logging.getLogger("paralin")


def run_job(product: str, threads: int = 1, gpus: int = 0) -> bool:
    """Make a product in the store of the working folder. Returns whether that succeeded."""
    log_file = Path(log_path(product))
    with _alone(log_file.with_suffix(".lock")):
        call = json.loads(Path(call_path(product)).read_bytes())
        _start_logging(log_file, call["title"])
        try:
            with free_gpus(gpus):
                if gpus and (gpu := usable_gpu()):
                    log.info("On the GPU: %s", gpu)
                cost = _make(product, call, threads)
        except Exception as error:  # noqa: BLE001 - the terminal gets the cause, and the log the traceback
            expected = isinstance(error, InputError)
            cause = str(error) if expected else disk_is_full(error) or f"{type(error).__name__}: {error}"
            print(f"\nparalin: {cause}\nLog: {log_file.resolve()}\n", file=sys.stderr)
            with suppress(OSError), log_file.open("a", encoding="utf-8") as file:  # The disk may be full.
                file.write(f"{cause}\n" if expected else traceback.format_exc())
                note_failure(log_file, cause)
            return False
        with suppress(OSError):
            log_file.with_suffix(".json").write_text(json.dumps(cost))
    return True


def _make(product: str, call: dict[str, Any], threads: int) -> dict[str, Any]:
    store, started = Store(Path()), time.monotonic()
    folder, checkpoints = store.root / product, Path("checkpoints", product)
    store.discard(product)
    for left_by_a_kill in folder.parent.glob(f".partial-????????-{folder.name}*"):
        remove(left_by_a_kill)
    with ExitStack() as stack:
        partial = stack.enter_context(atomic(folder))
        arguments = stack.enter_context(Inputs(call, store, partial)).resolve(call["arguments"])
        for output, path in call["outputs"].items():
            arguments[output] = partial / path
            arguments[output].parent.mkdir(parents=True, exist_ok=True)
        adopted = None
        # Code that someone has edited, and a job that is forced, must give their own results.
        if Path(JOBS).exists() and call["is_released"] and not folder.exists():
            from paralin.workflow.upgrade.adopt import adopt

            adopted = adopt(product.partition("/")[0], arguments, threads)
        reused = None if adopted else _call(call["function"], arguments, threads, checkpoints)
    # The largest single process: the job, or a program that it ran, such as MFA.
    peak_kb = max(
        resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
    )
    # A job that took over part of other products says which share of each, and so inherits their cost.
    sources = [(store.record(other), share) for other, share in (reused or {}).items()]
    earlier = [(record, share) for record, share in sources if record]
    cost = {
        "stage": product.partition("/")[0],
        "seconds": round(
            time.monotonic() - started + sum(one["seconds"] * share for one, share in earlier), 2
        ),
        "threads": threads,
        "peak_mb": peak_kb // 1024,
        "versions": versions([record["versions"] for record, _ in earlier]),
    }
    cost |= (adopted or {}) | {"stage": cost["stage"]}
    store.commit(product, **cost, columns=column_digests(folder) if call["checkpoint"] else {})
    remove(checkpoints)
    return cost


def _call(function: str, arguments: dict[str, Any], threads: int, checkpoints: Path) -> Any:
    module, _, name = function.partition(":")
    found, offered = getattr(import_module(module), name), {"threads": threads, "checkpoints": checkpoints}
    taken = {name: offered[name] for name in inspect.signature(found).parameters if name in offered}
    return validate_call(found)(**arguments, **taken)


@contextmanager
def _alone(lock: Path) -> Iterator[None]:
    """A job can outlive a killed Snakemake. It must not finish after, and overwrite, its successor."""
    lock.parent.mkdir(parents=True, exist_ok=True)
    with lock.open("a") as file:
        with suppress(OSError):  # Some cluster file systems have no flock.
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                print(f"paralin: waiting for an earlier run's job that still holds {lock}", file=sys.stderr)
                fcntl.flock(file, fcntl.LOCK_EX)
        yield


def _start_logging(log_file: Path, title: str) -> None:
    log_file.write_text(f"{title}\n", encoding="utf-8")
    clear_failure(log_file)
    terminal = logging.StreamHandler()
    terminal.setFormatter(logging.Formatter("[{title}] {message}", style="{", defaults={"title": title}))
    file = logging.FileHandler(log_file, encoding="utf-8")
    file.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
    for handler in log.handlers:
        handler.close()
    log.handlers = [terminal, file]
    log.setLevel(logging.INFO)
    log.propagate = False


# Training on several GPUs starts processes that import this file.
if __name__ == "__main__":
    results, stage, key, *counts = sys.argv[1:]
    os.chdir(results)
    # torch then asks for huge pages, and a CPU spends less time on each new tensor's page faults.
    os.environ |= {"THP_MEM_ALLOC_ENABLE": "1", "POLARS_MAX_THREADS": counts[0] if counts else "1"}
    # On a busy machine, a thread that spins while it waits takes the core from the one that it waits for.
    os.environ.setdefault("GOMP_SPINCOUNT", "10000")
    # The garbage collector would walk all that the libraries define, as they load and again at the exit.
    gc.set_threshold(20_000)
    has_succeeded = run_job(f"{stage}/{key}", *map(int, counts))
    gc.freeze()
    sys.exit(0 if has_succeeded else 1)
