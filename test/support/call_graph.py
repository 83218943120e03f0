#!/usr/bin/env python3
"""call_graph.py COREWALK SOURCE COUNT COMMAND...: looks at a busy program at COUNT random moments.

The "calls:" lines of SOURCE are its call graph, and the first names its outermost function. No report may show a
function where that graph has none, and nearly all must name every frame. Failed reports stay in the working folder.
"""
import json
import os
import random
import re
import signal
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

NAMED_SHARE, LIBRARY, LONGEST_PAUSE = 0.95, "*", 0.01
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
    caller, exact = root, True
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


def main(corewalk: str, source: str, count: str, *command: str) -> int:
    lines = [line.split() for line in re.findall(r"calls: (.*)", Path(source).read_text())]
    graph, root = {line[0]: set(line[1:]) for line in lines}, lines[0][0]
    moments, wrong, named = random.Random(1), 0, 0
    places = set()
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout and process.stdout.readline() == b"ready\n"
            for number in range(int(count)):
                let_run(process.pid, moments.uniform(LONGEST_PAUSE / 10, LONGEST_PAUSE))
                os.kill(process.pid, signal.SIGSTOP)
                text = subprocess.run([corewalk, "--json", "--no-fold", "--pid", str(process.pid)],
                                      stdout=subprocess.PIPE).stdout
                os.kill(process.pid, signal.SIGCONT)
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
        finally:
            process.kill()
    print(f"{count} moments at {len(places)} distinct pcs: {wrong} with an impossible function,"
          f" {named} with every frame named")
    return wrong > 0 or named < NAMED_SHARE * int(count)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
