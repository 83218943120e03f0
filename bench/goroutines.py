"""goroutines.py COREWALK MEASURE DLV GO: 5,000 goroutines against dlv, and a million against 100,000."""
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from timing import Series, Timer

ROOT = Path(__file__).resolve().parent.parent
FEW, MANY, MOST, DEPTH = 5_000, 100_000, 1_000_000, 7
ROUNDS, FASTER, GROWTH, MEBIBYTES = 3, 50, 12, 512


def make_core(folder: Path, count: int) -> None:
    subprocess.run([ROOT / "test/cores/crash", "./crowd", str(count)], cwd=folder, check=True)


def time_ours(timer: Timer, corewalk: str, count: int, *options: str) -> Series:
    series, output = Series("corewalk", [corewalk, "--no-cache", *options, "core", "crowd"]), timer.folder / "output"
    timer.run(Series("check", series.command), output)
    text = output.read_text()
    stacks = count if options else 1
    if len(re.findall(r" main\.wait +at crowd\.go", text)) != DEPTH * stacks or \
            not (options or f"({count} with the same stack)" in text):
        sys.exit(f"corewalk does not give the stacks of {count} goroutines")
    for _ in range(ROUNDS):
        timer.run(series)
    return series


def time_dlv(timer: Timer, dlv: str) -> Series:
    (timer.folder / "commands").write_text("goroutines -t 20\nexit\n")
    series = Series("dlv", [dlv, "core", "--allow-non-terminal-interactive", "--init", "commands", "crowd", "core"])
    output = timer.folder / "output"
    timer.run(series, output)
    if len(re.findall(r" in \S*main\.wait", output.read_text())) != DEPTH * FEW:
        sys.exit("dlv does not give every goroutine's stack")
    return series


def main(corewalk: str, measure: str, dlv: str, go: str) -> int:
    corewalk = os.path.abspath(corewalk)
    with tempfile.TemporaryDirectory() as name:
        timer = Timer(Path(measure).resolve(), Path(name))
        os.environ["XDG_CONFIG_HOME"] = name
        (timer.folder / "go/telemetry").mkdir(parents=True)
        (timer.folder / "go/telemetry/mode").write_text("off")
        subprocess.run([go, "build", "-o", timer.folder / "crowd", ROOT / "bench/programs/crowd.go"], check=True,
                       env={"GOCACHE": str(ROOT / "build/go-cache"), **os.environ, "CGO_ENABLED": "0",
                            "GOTOOLCHAIN": "local", "GOFLAGS": "-buildvcs=false"})
        make_core(timer.folder, FEW)
        ours, theirs = time_ours(timer, corewalk, FEW, "--no-fold"), time_dlv(timer, dlv)
        make_core(timer.folder, MANY)
        many = time_ours(timer, corewalk, MANY)
        make_core(timer.folder, MOST)
        most = time_ours(timer, corewalk, MOST)
    print(f"{FEW:,} goroutines, each printed, take {ours.seconds * 1000:.1f} ms,"
          f" and dlv {theirs.seconds * 1000:.0f} ms: {theirs.seconds / ours.seconds:.0f} times as long"
          f" (at least {FASTER})")
    print(f"{MOST:,} take {most.seconds:.2f} s, {most.seconds / many.seconds:.1f} times as long as {MANY:,}"
          f" (at most {GROWTH}), and {most.kib / 1024:.0f} MiB (under {MEBIBYTES})")
    return theirs.seconds < ours.seconds * FASTER or most.seconds > many.seconds * GROWTH or \
        most.kib >= MEBIBYTES * 1024


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
