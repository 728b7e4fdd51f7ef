"""The stages with several threads, beside other busy processes: `python -m benchmarks.busy`.

A stage's fair time is the CPU time that it needs on one thread, at the pace that the busy processes get.
"""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from threadpoolctl import threadpool_limits

import paralin
from benchmarks import speech
from benchmarks.measure import Options

SPIN = """
import select, sys, time
print(flush=True)
started = time.process_time()
while not select.select([sys.stdin], [], [], 0)[0]:
    sum(range(100_000))
print(time.process_time() - started)
"""


def slowdown(work: Callable[[], object], threads: int, others: int) -> float:
    """How many times its fair time the work takes."""
    with threadpool_limits(1):
        torch.set_num_threads(1)
        started = time.process_time()
        work()
        needed = time.process_time() - started
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    busy = [subprocess.Popen([sys.executable, "-c", SPIN], **pipes) for _ in range(others)]
    with threadpool_limits(threads):
        torch.set_num_threads(threads)
        for process in busy:
            process.stdout.readline()
        work()
    for process in busy:
        process.stdin.close()
    # Each busy process has had the CPU time that a thread of the work should have had.
    return float(np.mean([float(process.stdout.read()) for process in busy])) * threads / needed


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.busy", description=__doc__)
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--others", type=int, default=2, help="the number of busy processes")
    arguments = parser.parse_args()
    with TemporaryDirectory() as folder:
        speech.wavlm_large(Path(folder), Options(), layers=4)
        encoder = paralin.Encoder(folder, device="cpu")
    clips = [clip[:48_000] for clip in speech.clips(24, seed=1)]
    frames = np.concatenate(encoder.encode(clips)).astype(np.float16)
    frames = np.concatenate([np.roll(frames, shift, axis=1) for shift in range(6)])
    many = np.tile(frames, (10, 1))
    stages = {
        "Extraction": lambda: encoder.encode(clips),
        "k-means, `minibatch`": lambda: paralin.fit_codebook(frames, 2_000, device="cpu"),
        "k-means, `fast`": lambda: paralin.fit_codebook(frames, 2_000, method="fast", device="cpu"),
        "Unit assignment": lambda: paralin.assign_units(many, frames[:2_000], device="cpu"),
    }
    for method in ("minibatch", "fast"):
        paralin.fit_codebook(frames[:100, :128], 2, method=method, device="cpu")
    print("| Stage | Times its fair time |\n|---|---:|")
    for name, work in stages.items():
        print(f"| {name} | {slowdown(work, arguments.threads, arguments.others):.2f} |", flush=True)


if __name__ == "__main__":
    main()
