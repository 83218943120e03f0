"""minidump.py COREWALK CRASH_CHROMIUM: time and memory for all stacks of Chromium's own minidump, beside lldb's."""
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time

ROUNDS, TARGET = 5, 10


def measure(command: list[str]) -> tuple[float, int]:
    start = time.perf_counter()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    usage = os.wait4(child.pid, 0)[2]
    return time.perf_counter() - start, usage.ru_maxrss


def main(corewalk: str, crash_chromium: str) -> int:
    os.environ["DEBUGINFOD_URLS"] = ""
    subprocess.run([crash_chromium], check=True)
    walk = subprocess.run([corewalk, "--json", "--no-cache", "--modules", "crash.dmp"], capture_output=True)
    report = json.loads(walk.stdout)
    folders = " ".join({os.path.dirname(module["file"]) for module in report["modules"] if module["file"]})
    ours = [corewalk, "--no-cache", "--no-fold", "crash.dmp"]
    theirs = ["lldb", "--no-lldbinit", "--batch", "-O", f"settings set target.exec-search-paths {folders}",
              "--core", "crash.dmp", "-o", "thread backtrace all"]
    for command in ours, theirs:
        if b"g_main_context_iteration" not in subprocess.run(command, capture_output=True).stdout:
            sys.exit(f"{command[0]} does not give the main thread's stack")
    rounds = [(*measure(ours), *measure(theirs)) for _ in range(ROUNDS)]
    our_time, our_size, their_time, their_size = (statistics.median(column) for column in zip(*rounds))
    print(f"a minidump of {len(report['threads'])} threads takes {our_time * 1000:.0f} ms"
          f" and {our_size / 1024:.0f} MiB; lldb {their_time * 1000:.0f} ms and {their_size / 1024:.0f} MiB:"
          f" {their_time / our_time:.1f} times as long (at least {TARGET})")
    return bool(their_time < our_time * TARGET or our_size >= their_size)


if __name__ == "__main__":
    programs = [os.path.abspath(path) for path in sys.argv[1:]]
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        sys.exit(main(*programs))
