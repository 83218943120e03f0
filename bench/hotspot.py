"""hotspot.py COREWALK: the time for a JVM's core beside that of `jhsdb jstack`, and the size of its slim core."""
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROUNDS, TARGET, SLIM_SHARE = 5, 15, 0.05
CORES = Path(__file__).resolve().parents[1] / "test/cores"


def run(*command: str | Path) -> tuple[float, str]:
    start = time.perf_counter()
    output = subprocess.run(command, capture_output=True, text=True, env={**os.environ, "DEBUGINFOD_URLS": ""}).stdout
    return time.perf_counter() - start, output


def measure(corewalk: str, java: str) -> int:
    run("javac", "-d", ".", CORES / "java/Scenes.java")
    run(CORES / "crash", java, "-Xmx32m", "-Xbatch", "-XX:CompileCommand=exclude,Scenes::leaf", "Scenes", "crash")
    truth = re.findall(r"^frame (.*)@(.*)$", Path("log").read_text(), re.MULTILINE)
    ours, theirs = [corewalk, "--no-cache", "--json", "core"], ["jhsdb", "jstack", "--exe", java, "--core", "core"]

    report, stacks = json.loads(run(*ours)[1]), run(*theirs)[1]
    found = {(frame["function"], f"{frame['file']}:{frame['line']}") for frame in report["threads"][0]["frames"]}
    if not truth or not found.issuperset(truth) or not all(function in stacks for function, _ in truth):
        sys.exit("corewalk or jhsdb does not give the JVM's own traceback")
    run(corewalk, "--slim", "slim", "core")
    if json.loads(run(corewalk, "--json", "slim")[1])["threads"] != report["threads"]:
        sys.exit("the slim core gives another report")

    rounds = [(run(*ours)[0], run(*theirs)[0]) for _ in range(ROUNDS)]
    our_time, their_time = (statistics.median(times) for times in zip(*rounds))
    share = Path("slim").stat().st_size / Path("core").stat().st_size
    print(f"a JVM's core takes {our_time * 1000:.0f} ms, and jhsdb jstack {their_time * 1000:.0f} ms:"
          f" {their_time / our_time:.0f} times as long (at least {TARGET})")
    print(f"its slim core has {share:.2%} of its size (under {SLIM_SHARE:.0%})")
    return their_time < our_time * TARGET or share >= SLIM_SHARE


def main(corewalk: str) -> int:
    corewalk = os.path.abspath(corewalk)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        return measure(corewalk, os.path.realpath(shutil.which("java") or "java"))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
