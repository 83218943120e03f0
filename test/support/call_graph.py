#!/usr/bin/env python3
"""Holds a busy program of Java or JavaScript against its call graph, at many moments.

The "calls:" lines of its source are the graph, and the first names its outermost function. No report may show a
function where that graph has none, and nearly all must name every frame. Failed reports stay in the working folder.
"""
import functools
import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

import moments

LIBRARY = "*"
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


@functools.cache
def is_stripped(path: str) -> bool:
    return b".symtab" not in subprocess.run(["readelf", "-SW", path], capture_output=True, check=True).stdout


def names_all(report: dict[str, Any], frames: list[dict[str, Any]], root: str) -> bool:
    """The native code that calls the outermost function cannot have all its names if its files are stripped."""
    stripped = {module["name"] for module in report["modules"]
                if module["file"] and not module["debug_file"] and is_stripped(module["file"])}
    roots = [index for index, frame in enumerate(frames) if frame["function"] == root and frame["method"] == "runtime"]
    return bool(roots) and all(frame["function"] or (index > roots[-1] and frame["module"] in stripped)
                               for index, frame in enumerate(frames[:-1]))


def main() -> int:
    arguments = moments.parse_arguments(__doc__)
    source, count = arguments.source, arguments.count
    lines = [line.split() for line in re.findall(r"calls: (.*)", source.read_text())]
    graph, root = {line[0]: set(line[1:]) for line in lines}, lines[0][0]
    wrong, named, places = 0, 0, set()
    for number, report in enumerate(arguments.reports(arguments.corewalk, arguments.command, count)):
        threads = report["threads"]
        faults = [impossible(graph, root, thread["frames"][::-1], source.name) for thread in threads]
        is_named = any(thread["complete"] and names_all(report, thread["frames"], root) for thread in threads)
        places |= {thread["frames"][0]["pc"] for thread in threads
                   if any(frame["function"] == root and frame["language"] for frame in thread["frames"])}
        wrong += any(faults)
        named += is_named
        if any(faults) or not is_named:
            Path(f"moment-{number}.json").write_text(json.dumps(report))
        for fault in filter(None, faults):
            print(f"moment {number}: {fault}")
    print(f"{count} moments at {len(places)} distinct pcs: {wrong} with an impossible function,"
          f" {named} with every frame named")
    return moments.is_failure(count, wrong, named)


if __name__ == "__main__":
    sys.exit(main())
