#!/usr/bin/python3
"""script_moments.py [--cores] COUNT INTERPRETER... SCRIPT: stops a script of test/cores/scripts at random moments.

A comment on each of the script's lines names the function there, and those that it may call. No report may have a
function that cannot be on that stack, and 95 in 100 must have every frame named and reach the main program. The moments
are taken with --pid, or with --cores from the kernel's cores, of a new process each.
"""
import itertools
import json
import random
import re
import resource
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Json = Any
Graph = dict[int, tuple[str, list[str]]]
# Blocks, closures and evals stand on the line of their function.
PARTS = re.compile(r"(block|rescue) in .*|\(eval\)|main::__ANON__|\{closure.*|function <.*")


def read_graph(script: str) -> Graph:
    lines = enumerate(Path(script).read_text().splitlines(), 1)
    marks = ((number, re.search(r" (?:#|//|--) ([^#/]+?):(?: (.*))?$", line)) for number, line in lines if number > 1)
    return {number: (mark[1], (mark[2] or "").split()) for number, mark in marks if mark}


def start(command: list[str], folder: str) -> "subprocess.Popen[bytes]":
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE)
    assert process.stdout and process.stdout.readline() == b"ready\n"
    return process


def walk(*arguments: str) -> Json:
    return json.loads(subprocess.run(["corewalk", "--json", "--no-fold", *arguments], stdout=subprocess.PIPE).stdout)


def live_reports(command: list[str], folder: str) -> Iterator[Json]:
    with start(command, folder) as process:
        try:
            while True:
                time.sleep(random.uniform(0.001, 0.01))
                yield walk("--pid", str(process.pid))
        finally:
            process.kill()


def core_reports(command: list[str], folder: str) -> Iterator[Json]:
    resource.setrlimit(resource.RLIMIT_CORE, (1 << 30, 1 << 30))
    while True:
        with start(command, folder) as process:
            time.sleep(random.uniform(0.005, 0.02))
            process.send_signal(signal.SIGXCPU)
        core, = Path(folder).glob("core*")
        report = walk(str(core))
        core.unlink()
        yield report


def is_impossible(frames: list[Json], graph: Graph) -> bool:
    """The frames are innermost first."""
    calls = dict(graph.values())
    owners = []
    for frame in frames:
        is_part = PARTS.fullmatch(frame["function"])
        owner = graph.get(frame["line"], ("",))[0] if frame["line"] else frame["function"]
        if is_part and not frame["line"]:
            continue
        if owner not in calls or not (is_part or owner == frame["function"]):
            return True
        owners.append((owner, is_part))
    return any(inner not in calls[outer] and not (is_part and inner == outer)
               for (inner, is_part), (outer, _) in itertools.pairwise(owners))


def main() -> int:
    arguments = [word for word in sys.argv[1:] if word != "--cores"]
    count, script = int(arguments[0]), str(Path(arguments[-1]).resolve())
    graph = read_graph(script)
    impossible = named = complete = 0
    with tempfile.TemporaryDirectory() as folder:
        reports = (core_reports if "--cores" in sys.argv else live_reports)([*arguments[1:-1], script], folder)
        for report in itertools.islice(reports, count):
            thread = report["threads"][0]
            scripted = [frame for frame in thread["frames"] if frame["method"] == "runtime"]
            own = [frame for frame in scripted if frame["function"] and frame["file"] == script]
            is_wrong = is_impossible(own, graph)
            is_named = bool(own) and own[-1]["line"] == max(graph) and all(frame["function"] for frame in scripted)
            impossible += is_wrong
            named += is_named
            complete += thread["complete"]
            if is_wrong or not is_named:
                print("impossible:" if is_wrong else "not all named:", thread["frames"][0]["pc"],
                      *(f"{frame['function']}:{frame['line']}" for frame in scripted), report["warnings"])
        del reports
    print(f"{' '.join(arguments[1:-1])}: of {count} moments, {impossible} have an impossible function, "
          f"{named} have every frame named, {complete} have a complete native stack")
    return impossible > 0 or named * 100 < count * 95


if __name__ == "__main__":
    sys.exit(main())
