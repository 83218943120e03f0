"""Workloads that were made elsewhere: a folder with `core`, `exe` and `expect.json`.

expect.json lists the program's functions in `own`. Each of its `threads` has the `frames` in those functions, innermost
first, and a `tid` unless it is the only one.
"""
import json
import re
import sys

from timing import Series, Timer
from workloads import Frame

LINE = re.compile(r"^Thread (\d+)|^[ >] #\d+ +(?:0x\w+  )?([\w:]+).*?(?: at \S+:(\d+).*)?$", re.MULTILINE)


def stacks_in(text: str, own: set[str]) -> dict[int, list[Frame]]:
    stacks: dict[int, list[Frame]] = {}
    for tid, function, line in LINE.findall(text):
        if tid:
            stack = stacks[int(tid)] = []
        elif function in own:
            stack.append((function, int(line or 0)))
    return stacks


def check_frames(timer: Timer, modes: list[Series]) -> None:
    """Ends the benchmark unless each mode gives the frames that are expected."""
    truth, output = json.loads((timer.folder / "expect.json").read_text()), timer.folder / "output"
    for mode in modes:
        status = timer.run(Series(mode.name, mode.command, mode.cache), output)
        stacks = stacks_in(output.read_text(), set(truth["own"]))
        for thread in truth["threads"]:
            expected = [(frame["function"], 0 if mode.name == "names" else frame["line"]) for frame in thread["frames"]
                        if mode.name != "names" or not frame.get("inlined")]
            if status != 0 or stacks.get(thread.get("tid") or next(iter(stacks), 0)) != expected:
                sys.exit(f"the frames in {output} ({mode.name}, exit status {status}) are not those of expect.json")
    output.unlink()
