#!/usr/bin/env python3
"""call_graph.py COREWALK SOURCE COUNT COMMAND...: looks at a busy program at COUNT random moments.

The "calls:" lines of SOURCE are its call graph, and the first names its outermost function. No report may show a
function where that graph has none, and nearly all must name every frame. Failed reports stay in the working folder.
With MOMENTS_FROM=--cores, each moment is a core that the kernel writes there; else --pid reads one process.
"""
import json
import os
import random
import re
import resource
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

NAMED_SHARE, LIBRARY, LONGEST_PAUSE = 0.95, "*", 0.01
CORE_LIMIT = 2 << 30
Graph = dict[str, set[str]]


def reachable(graph: Graph, name: str) -> set[str]:
    found: set[str] = set()
    pending = [name]
    while pending:
        new = graph.get(pending.pop(), set()) - found
        found |= new
        pending += new
    return found


def impossible(graph: Graph, root: str, frames: list[dict[str, Any]], source: str) -> str | None:
    """Why the frames, outermost first, cannot be. The innermost machine frames may lack their inlined calls."""
    scripted = [frame for frame in frames if frame["method"] == "runtime" and frame["language"]]
    own = [index for index, frame in enumerate(scripted) if (frame["file"] or "").endswith(source)]
    if own and scripted[own[0]]["function"] != root:
        return f"{scripted[own[0]]['function']} is outermost"
    caller, exact = root, not own or scripted[own[0]]["line"] is not None
    for frame in scripted[own[0] + 1:] if own else []:
        is_own = (frame["file"] or "").endswith(source)
        name = frame["function"] if is_own else LIBRARY
        if name not in (graph.get(caller, set()) if exact else reachable(graph, caller)):
            return f"{caller} does not call {frame['function']}"
        if is_own:
            caller, exact = name, frame["line"] is not None
    return None


def let_run(pid: int, seconds: float) -> None:
    """Waits until the process has had that much CPU time, however busy the machine is."""
    clock = ~pid << 3 | 2  # what clock_getcpuclockid() gives
    end = time.clock_gettime(clock) + seconds
    while time.clock_gettime(clock) < end:
        time.sleep(seconds / 2)


@contextmanager
def started(command: tuple[str, ...]) -> Iterator[subprocess.Popen[bytes]]:
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout and process.stdout.readline() == b"ready\n"
            yield process
        finally:
            process.kill()


def report(corewalk: str, *operands: str) -> bytes:
    return subprocess.run([corewalk, "--json", "--no-fold", *operands], stdout=subprocess.PIPE).stdout


def live_reports(corewalk: str, command: tuple[str, ...], pauses: list[float]) -> Iterator[bytes]:
    with started(command) as process:
        for pause in pauses:
            let_run(process.pid, pause)
            process.send_signal(signal.SIGSTOP)
            yield report(corewalk, "--pid", str(process.pid))
            process.send_signal(signal.SIGCONT)


def core_reports(corewalk: str, command: tuple[str, ...], pauses: list[float]) -> Iterator[bytes]:
    """Each process is new, so it runs for longer. Neither runtime catches the signal."""
    resource.setrlimit(resource.RLIMIT_CORE, (CORE_LIMIT, CORE_LIMIT))
    for pause in pauses:
        with started(command) as process:
            let_run(process.pid, 20 * pause)
            process.send_signal(signal.SIGSYS)
            process.wait()
        core, = Path().glob("core*")
        yield report(corewalk, str(core))
        core.unlink()


def main(corewalk: str, source: str, count: str, *command: str) -> int:
    lines = [line.split() for line in re.findall(r"calls: (.*)", Path(source).read_text())]
    graph, root = {line[0]: set(line[1:]) for line in lines}, lines[0][0]
    moments, wrong, named = random.Random(1), 0, 0
    pauses = [moments.uniform(LONGEST_PAUSE / 10, LONGEST_PAUSE) for _ in range(int(count))]
    reports = core_reports if os.environ.get("MOMENTS_FROM") == "--cores" else live_reports
    places = set()
    for number, text in enumerate(reports(corewalk, command, pauses)):
        threads = json.loads(text)["threads"]
        faults = [impossible(graph, root, thread["frames"][::-1], Path(source).name) for thread in threads]
        is_named = any(thread["complete"] and all(frame["function"] for frame in thread["frames"][:-1]) and
                       any(frame["function"] == root and frame["method"] == "runtime"
                           for frame in thread["frames"]) for thread in threads)
        places |= {thread["frames"][0]["pc"] for thread in threads
                   if any(frame["function"] == root and frame["language"] for frame in thread["frames"])}
        wrong += any(faults)
        named += is_named
        if any(faults) or not is_named:
            Path(f"moment-{number}.json").write_bytes(text)
        for fault in filter(None, faults):
            print(f"moment {number}: {fault}")
    print(f"{count} moments at {len(places)} distinct pcs: {wrong} with an impossible function,"
          f" {named} with every frame named")
    return wrong > 0 or named < NAMED_SHARE * int(count)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
