#!/usr/bin/python3
"""Holds a busy script of test/cores/scripts against its call graph, at many moments.

A comment on each of the script's lines names the function there, and those that it may call. No report may have a
function that cannot be on that stack, and nearly all must have every frame named and reach the main program.
"""
import itertools
import re
import sys
from pathlib import Path

import moments

Graph = dict[int, tuple[str, list[str]]]
# Blocks, closures and evals stand on the line of their function.
PARTS = re.compile(r"(block|rescue) in .*|\(eval\)|main::__ANON__|\{closure.*|function <.*")


def read_graph(script: str) -> Graph:
    lines = enumerate(Path(script).read_text().splitlines(), 1)
    marks = ((number, re.search(r" (?:#|//|--) ([^#/]+?):(?: (.*))?$", line)) for number, line in lines if number > 1)
    return {number: (mark[1], (mark[2] or "").split()) for number, mark in marks if mark}


def is_impossible(frames: list[moments.Json], graph: Graph) -> bool:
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
    arguments = moments.parse_arguments(__doc__)
    count, script = arguments.count, str(arguments.source)
    graph = read_graph(script)
    impossible = named = complete = 0
    for report in arguments.reports(arguments.corewalk, [*arguments.command, script], count):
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
    print(f"{' '.join(arguments.command)}: of {count} moments, {impossible} have an impossible function, "
          f"{named} have every frame named, {complete} have a complete native stack")
    return moments.is_failure(count, impossible, named)


if __name__ == "__main__":
    sys.exit(main())
