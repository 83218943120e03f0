"""pystack.py COREWALK PYSTACK shipped|debug: the time for a crash of Debian's Python, and pystack's.

The target is for a machine without debug files, which `shipped` insists on. With them, most of the time of both tools
goes into inflating the DWARF of the interpreter and of the C library.
"""
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROUNDS, TARGET, PYTHON = 11, 15, "/usr/bin/python3"
ROOT = Path(__file__).resolve().parent.parent


def run(command: list[str]) -> tuple[float, str]:
    start = time.perf_counter()
    output = subprocess.run(command, capture_output=True, text=True, env={**os.environ, "DEBUGINFOD_URLS": ""}).stdout
    return time.perf_counter() - start, output


def main(corewalk: str, pystack: str, setting: str) -> int:
    shipped = setting == "shipped"
    if shipped and any(Path("/usr/lib/debug").glob("*")):
        sys.exit("/usr/lib/debug is not empty")
    ours = [os.path.abspath(corewalk), "--no-cache", "--no-fold", "core", PYTHON]
    theirs = [os.path.abspath(pystack), "core", "--native", "core", PYTHON]
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        subprocess.run([ROOT / "test/cores/crash", PYTHON, "-B", ROOT / "test/cores/python/stacks.py"], check=True)
        truth = sorted((function, line) for _, _, frames in json.loads(Path("truth.json").read_text())["threads"]
                       for function, _, line in frames)
        shown = re.findall(r" (\S+) +at \S+:(\d+) +\[python\]", run(ours)[1])
        if sorted((function, int(line)) for function, line in shown) != truth:
            sys.exit("corewalk does not give Python's own frames")
        if "(Python)" not in run(theirs)[1]:
            sys.exit("pystack gives no Python frames")
        rounds = [(run(ours)[0], run(theirs)[0]) for _ in range(ROUNDS)]
    our_time, their_time = (statistics.median(times) for times in zip(*rounds))
    print(f"A Python crash {'without' if shipped else 'with'} debug files takes {our_time * 1000:.1f} ms,"
          f" and pystack core --native {their_time * 1000:.0f} ms: {their_time / our_time:.1f} times as long"
          + (f" (at least {TARGET})" if shipped else ""))
    return shipped and their_time < our_time * TARGET


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
