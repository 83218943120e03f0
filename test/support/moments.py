"""Reports on a busy program at many moments, and the verdict on them. The program prints "ready" when it has begun.

--live   stops one process at random moments, and reads it with --pid. This is the default.
--cores  kills a new process at each random moment, and reads the kernel's core.
--steps  stops one process, and then reads it after each instruction of its first thread.
"""
import argparse
import ctypes
import json
import os
import random
import resource
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

Json = Any
NAMED_SHARE, SHORTEST_PAUSE, LONGEST_PAUSE = 0.95, 0.001, 0.01
NEW_PROCESS_PAUSES = 20  # so that its compilers get to work
CORE_LIMIT = 2 << 30
PTRACE_SINGLESTEP, PTRACE_DETACH, PTRACE_SEIZE = 9, 17, 0x4206


def parse_arguments(description: str) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description, epilog=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    for name, source in ("--live", live_reports), ("--cores", core_reports), ("--steps", step_reports):
        parser.add_argument(name, dest="reports", action="store_const", const=source, default=live_reports)
    parser.add_argument("corewalk")
    parser.add_argument("source", type=lambda path: Path(path).resolve(), help="the file with the call graph")
    parser.add_argument("count", type=int)
    parser.add_argument("command", nargs=argparse.REMAINDER, help="is run in an empty folder")
    return parser.parse_args()


def pauses(count: int) -> list[float]:
    generator = random.Random(1)
    return [generator.uniform(SHORTEST_PAUSE, LONGEST_PAUSE) for _ in range(count)]


def let_run(pid: int, seconds: float) -> None:
    """Waits until the process has had that much CPU time, however busy the machine is."""
    clock = ~pid << 3 | 2  # what clock_getcpuclockid() gives
    end = time.clock_gettime(clock) + seconds
    while time.clock_gettime(clock) < end:
        time.sleep(seconds / 2)


@contextmanager
def started(command: list[str]) -> Iterator[tuple[subprocess.Popen[bytes], Path]]:
    with tempfile.TemporaryDirectory() as folder, \
            subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout and process.stdout.readline() == b"ready\n"
            yield process, Path(folder)
        finally:
            process.kill()


def report(corewalk: str, *operands: str) -> Json:
    return json.loads(subprocess.run([corewalk, "--json", "--no-fold", *operands], stdout=subprocess.PIPE).stdout)


def live_reports(corewalk: str, command: list[str], count: int) -> Iterator[Json]:
    with started(command) as (process, _):
        for pause in pauses(count):
            let_run(process.pid, pause)
            process.send_signal(signal.SIGSTOP)
            yield report(corewalk, "--pid", str(process.pid))
            process.send_signal(signal.SIGCONT)


def core_reports(corewalk: str, command: list[str], count: int) -> Iterator[Json]:
    """No runtime catches the signal."""
    resource.setrlimit(resource.RLIMIT_CORE, (CORE_LIMIT, CORE_LIMIT))
    for pause in pauses(count):
        with started(command) as (process, folder):
            let_run(process.pid, NEW_PROCESS_PAUSES * pause)
            process.send_signal(signal.SIGXCPU)
            process.wait()
            core, = folder.glob("core*")
            yield report(corewalk, str(core))


def ptrace(request: int, pid: int) -> None:
    if ctypes.CDLL(None, use_errno=True).ptrace(request, pid, None, None):
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def step(pid: int) -> None:
    """The process is stopped, and is so again once it is let go."""
    ptrace(PTRACE_SEIZE, pid)
    while os.WSTOPSIG(os.waitpid(pid, 0)[1]) != signal.SIGTRAP:
        ptrace(PTRACE_SINGLESTEP, pid)
    ptrace(PTRACE_DETACH, pid)


def step_reports(corewalk: str, command: list[str], count: int) -> Iterator[Json]:
    with started(command) as (process, _):
        let_run(process.pid, NEW_PROCESS_PAUSES * LONGEST_PAUSE)
        process.send_signal(signal.SIGSTOP)
        os.waitpid(process.pid, os.WUNTRACED)
        for _ in range(count):
            step(process.pid)
            yield report(corewalk, "--pid", str(process.pid))


def is_failure(count: int, impossible: int, named: int) -> bool:
    return impossible > 0 or named < NAMED_SHARE * count
