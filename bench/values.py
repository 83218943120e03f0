"""values.py BUILD FOLDER: --print against gdb, and how --args grows with functions and with frames."""
import json
import resource
import subprocess
import sys
from pathlib import Path
from typing import Any

import workloads
from timing import Series, Timer

ROUNDS, DEEP_FRAMES = 3, 1_500_000
PRINT_TARGET, FUNCTIONS_TARGET, MEMORY_TARGET = 10, 12, 2
SOURCES = Path(__file__).resolve().parent.parent / "test/cores"


def crash(folder: Path, source: Path, *arguments: str) -> None:
    def make_room() -> None:
        resource.setrlimit(resource.RLIMIT_STACK, (256 << 20, resource.getrlimit(resource.RLIMIT_STACK)[1]))

    if not (folder / "core").exists():
        subprocess.run(["gcc", "-g", "-O0", source, "-o", "exe"], cwd=folder, check=True)
        subprocess.run([SOURCES / "crash", "./exe", *arguments], cwd=folder, check=True, preexec_fn=make_room)


def measure(build: Path, folder: Path, command: list[str]) -> tuple[Series, str]:
    series = Series(command[0], command)
    for _ in range(ROUNDS):
        Timer(build / "bench-measure", folder).run(series, folder / "output")
    return series, (folder / "output").read_text()


def walk(build: Path, folder: Path, *options: str) -> tuple[Series, Any]:
    series, output = measure(build, folder, [str(build / "corewalk"), "--json", "--no-cache", *options, "core", "exe"])
    return series, json.loads(output)


def one_global(build: Path, folder: Path) -> bool:
    workloads.make(workloads.SHAPES["bigdwarf"], folder)
    # It is of another unit than the frame, so it has to be searched for.
    name = "waiting"
    ours, report = walk(build, folder, "-t", "crashed", "--frame", "2", "-P", name)
    theirs, output = measure(build, folder, ["gdb", "-nx", "-q", "-batch", "-ex", f"print {name}", "exe", "core"])
    if f"$1 = {report['values'][0]['pretty']}" not in output.splitlines():
        sys.exit(f"corewalk and gdb differ on {name}")
    print(f"--print {name}: {ours.seconds * 1000:.0f} ms and {ours.kib >> 10} MiB;"
          f" gdb {theirs.seconds * 1000:.0f} ms and {theirs.kib >> 10} MiB:"
          f" {theirs.seconds / ours.seconds:.0f} times as long (at least {PRINT_TARGET})")
    return theirs.seconds >= ours.seconds * PRINT_TARGET and ours.kib < theirs.kib


def chain_of(build: Path, folder: Path, count: int) -> float:
    folder.mkdir(parents=True, exist_ok=True)
    lines = ["int f0(int depth) { return *(volatile int *)0 + depth; }"]
    lines += [f"int f{i}(int depth) {{ return f{i - 1}(depth - 1) + 1; }}" for i in range(1, count)]
    (folder / "chain.c").write_text("\n".join([*lines, f"int main(void) {{ return f{count - 1}({count - 1}); }}\n"]))
    crash(folder, folder / "chain.c")
    series, report = walk(build, folder, "--args")
    if [frame["args"][0]["value"] for frame in report["threads"][0]["frames"][:count]] != list(map(str, range(count))):
        sys.exit("the arguments of the chain are wrong")
    return series.seconds


def many_functions(build: Path, folder: Path) -> bool:
    few, many = (chain_of(build, folder / f"functions-{count}", count) for count in (1000, 10000))
    print(f"--args: {few * 1000:.0f} ms on 1,000 functions and {many * 1000:.0f} ms on 10,000:"
          f" {many / few:.1f} times as long (at most {FUNCTIONS_TARGET})")
    return many <= few * FUNCTIONS_TARGET


def many_frames(build: Path, folder: Path) -> bool:
    folder.mkdir(parents=True, exist_ok=True)
    crash(folder, SOURCES / "values/deep.c", str(DEEP_FRAMES))
    plain, _ = walk(build, folder)
    ours, report = walk(build, folder, "--args")
    frames = {frame["function"]: frame for frame in reversed(report["threads"][0]["frames"])}
    if frames["descend"]["args"][0]["value"] != str(DEEP_FRAMES) or frames["main"]["args"][0]["value"] != "2":
        sys.exit("the arguments of the recursion are wrong")
    print(f"--args on {DEEP_FRAMES:,} frames: {ours.kib >> 10} MiB, and {plain.kib >> 10} MiB without:"
          f" {ours.kib / plain.kib:.2f} times as much (at most {MEMORY_TARGET})")
    return ours.kib <= plain.kib * MEMORY_TARGET


def main(build: Path, folder: Path) -> int:
    return not all([many_functions(build, folder), many_frames(build, folder / "recursion"),
                    one_global(build, folder / "bigdwarf")])


if __name__ == "__main__":
    sys.exit(main(*(Path(argument).resolve() for argument in sys.argv[1:])))
