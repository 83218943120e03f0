#!/usr/bin/env python3
"""compare_goroutines.py LOG REPORT: holds a report's goroutines against the traceback that Go printed as it died.

Prints how many were compared. Those that run go on after the traceback, and the runtime's own may wake at any time."""
import json
import re
import sys
from pathlib import Path
from typing import Any

Frame = tuple[str, str, int]


def shown(frames: list[Frame]) -> list[Frame]:
    """Some versions leave the wrapper of a go statement out of their tracebacks."""
    return [frame for frame in frames if not re.search(r"^runtime\.goexit$|\.(gowrap|main\.func)\d+$", frame[0])]


def printed(log: str) -> dict[str, tuple[str, list[Frame], Frame | None]]:
    goroutines: dict[str, tuple[str, list[Frame], Frame | None]] = {}
    for number, state, body in re.findall(r"^goroutine (\d+) [^[\n]*\[([^],]+).*:\n((?:.+\n)*)", log, re.M):
        frames = [(name, file, int(line)) for name, file, line in
                  re.findall(r"^(?!created by)(.+)\(.*\)\n\t(.+):(\d+)", body, re.M)]
        creator = re.search(r"^created by (\S+).*\n\t(.+):(\d+)", body, re.M)
        made_by = (creator[1], creator[2], int(creator[3])) if creator else None
        goroutines.setdefault(number, (state, shown(frames), made_by))
    return goroutines


def frame_of(frame: dict[str, Any]) -> Frame:
    return frame["function"], frame["file"], frame["line"]


def main(log: str, report: str) -> None:
    tasks = {task["id"]: task for task in json.loads(Path(report).read_text())["tasks"]}
    goroutines = printed(Path(log).read_text())
    goroutines.pop("0", None)
    if tasks.keys() != goroutines.keys():
        sys.exit(f"the goroutines {sorted(tasks.keys() ^ goroutines.keys())} are in only one of the two")
    compared = 0
    for number, (state, frames, creator) in goroutines.items():
        if state == "running" or (creator and creator[0].startswith("runtime.")):
            continue
        task = tasks[number]
        ours = shown([frame_of(frame) for frame in task["frames"]])
        # Go begins where the system call was entered, and we at the instruction that makes it.
        if state == "syscall":
            ours, frames = ours[-(len(frames) - 1):], frames[1:]
        got = (task["state"], ours, task["created_by"] and frame_of(task["created_by"]))
        if got != (state, frames, creator) or not task["complete"]:
            sys.exit(f"goroutine {number} is\n{got}, {task['end']}\nand Go says\n{(state, frames, creator)}")
        compared += 1
    print(compared)


if __name__ == "__main__":
    main(*sys.argv[1:])
