"""waits.py COREWALK CROWD MEASURE: --heap against reading the core, and a large deadlock against a small one."""
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from timing import Series, Timer

CRASH = Path(__file__).resolve().parent.parent / "test/cores/crash"
ROUNDS, HEAP_MIB, HEAP_RATIO, HEAP_KIB, RINGS, RING_RATIO = 5, 2048, 3, 128 << 10, (500, 5000), 12
OWN_BLOCKS = 3  # of the C library


def make_core(folder: Path, command: list[str], name: str) -> int:
    subprocess.run([CRASH, *command], cwd=folder, check=True)
    (folder / "core").rename(folder / name)
    return int((folder / "log").read_text().split()[0])


def race(timer: Timer, *series: Series) -> None:
    for _ in range(ROUNDS):
        for one in series:
            timer.run(one)


def heap(timer: Timer, corewalk: str, crowd: str) -> bool:
    blocks = make_core(timer.folder, [crowd, "heap", str(HEAP_MIB)], "heap")
    ours, cat = Series("corewalk", [corewalk, "--json", "--heap", "heap"]), Series("cat", ["cat", "heap"])
    found = json.loads(subprocess.run(ours.command, cwd=timer.folder, stdout=subprocess.PIPE).stdout)["heap"]
    if not found["complete"] or not 0 <= found["blocks"] - blocks <= OWN_BLOCKS:
        sys.exit(f"--heap finds {found['blocks']} blocks, and not {blocks}")
    race(timer, ours, cat)
    (timer.folder / "heap").unlink()
    print(f"--heap counts {blocks:,} blocks in {ours.seconds:.2f} s and {ours.kib / 1024:.0f} MiB (under"
          f" {HEAP_KIB >> 10}), and cat takes {cat.seconds:.2f} s: {ours.seconds / cat.seconds:.1f} times as long"
          f" (at most {HEAP_RATIO})")
    return ours.seconds <= cat.seconds * HEAP_RATIO and ours.kib < HEAP_KIB


def rings(timer: Timer, corewalk: str, crowd: str) -> bool:
    small, large = series = [Series("corewalk", [corewalk, "--json", f"ring{count}"]) for count in RINGS]
    for count, one in zip(RINGS, series):
        make_core(timer.folder, [crowd, "ring", str(count)], one.command[-1])
        report = json.loads(subprocess.run(one.command, cwd=timer.folder, stdout=subprocess.PIPE).stdout)
        if [len(deadlock["tids"]) for deadlock in report["deadlocks"]] != [count]:
            sys.exit(f"the ring of {count} threads is not found")
    race(timer, small, large)
    print(f"A ring of {RINGS[1]:,} threads takes {large.seconds * 1000:.0f} ms, and one of {RINGS[0]}"
          f" {small.seconds * 1000:.0f} ms: {large.seconds / small.seconds:.1f} times as long (at most {RING_RATIO})")
    return large.seconds <= small.seconds * RING_RATIO


def main(corewalk: str, crowd: str, measure: str) -> int:
    with tempfile.TemporaryDirectory(dir=Path(corewalk).parent) as folder:
        timer = Timer(Path(measure), Path(folder))
        return not all([heap(timer, corewalk, crowd), rings(timer, corewalk, crowd)])


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
