"""live.py COREWALK STOPWATCH: how long a process of 100 threads stands still for --pid, and for gdb."""
import os
import statistics
import subprocess
import sys

ROUNDS, IDLE_THREADS, TARGET = 11, 98, 20


def main(corewalk: str, stopwatch: str) -> int:
    with subprocess.Popen([stopwatch], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        def lap() -> float:
            assert process.stdin and process.stdout
            print(file=process.stdin, flush=True)
            return float(process.stdout.readline())

        def pause(command: list[str]) -> float:
            lap()
            output = subprocess.run([*command, "-p", str(process.pid)], capture_output=True, text=True,
                                    env={**os.environ, "DEBUGINFOD_URLS": ""}).stdout
            if output.count(" idle ") != IDLE_THREADS:
                sys.exit(f"{command[0]} does not give every thread's stack")
            return lap()

        rounds = [(pause([corewalk, "--no-fold", "--no-cache"]),
                   pause(["gdb", "-nx", "-q", "-batch", "-ex", "thread apply all bt"])) for _ in range(ROUNDS)]
    ours, theirs = (statistics.median(times) for times in zip(*rounds))
    print(f"--pid pauses 100 threads for {ours * 1000:.1f} ms, and gdb for {theirs * 1000:.0f} ms:"
          f" {theirs / ours:.0f} times as long (at least {TARGET})")
    return bool(theirs < ours * TARGET)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
