"""several.py COREWALK MEASURE: 1,000 small cores in one command, beside a shell loop."""
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import workloads
from timing import Series, Timer

CORES, ROUNDS, TARGET = 1000, 3, 3
MEMORY_NOISE = 1.05


def main(corewalk: str, measure: str) -> int:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name) / "small"
        workloads.make(workloads.SHAPES["small"], folder)
        for count in (CORES, CORES // 10):
            (folder / str(count)).mkdir()
            for index in range(count):
                os.link(folder / "core", folder / str(count) / f"core.{index}")
        program = str(Path(corewalk).resolve())
        loop = Series("loop", ["sh", "-c", f'for core in {CORES}/*; do {shlex.quote(program)} --json "$core"; done'])
        many, few = (Series("ours", [program, "--json", str(count)]) for count in (CORES, CORES // 10))
        reports = [subprocess.run(series.command, cwd=folder, capture_output=True, check=True).stdout.splitlines()
                   for series in (loop, many)]
        if len(reports[0]) != CORES or sorted(reports[0]) != sorted(reports[1]):
            sys.exit("the reports of one command are not those of the loop")
        for series in [loop, many, few] * ROUNDS:
            Timer(Path(measure).resolve(), folder).run(series)
    print(f"{CORES} cores take {many.seconds:.2f} s in one command and {loop.seconds:.2f} s in a loop:"
          f" {loop.seconds / many.seconds:.1f} times as long (at least {TARGET})."
          f" The largest process has {many.kib} KiB, and {few.kib} KiB with {CORES // 10} cores")
    return loop.seconds < many.seconds * TARGET or many.kib > few.kib * MEMORY_NOISE


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
