"""values.py BUILD FOLDER: --print against gdb, and how --args grows with functions and with frames."""
import json
import re
import resource
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import workloads
from timing import Series, Timer

ROUNDS, DEEP_FRAMES, DEEP_SECONDS = 3, 1_500_000, 300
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


def depths_in(folder: Path, command: list[str]) -> Iterator[int]:
    """The argument `depth` of each frame, from a report that is too long to hold."""
    pattern, rest = re.compile(rb'(?:arg +depth = |"name":"depth","type":"[^"]*","value":")(\d+)[\n"]'), b""
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE) as process:
        while process.stdout and (block := process.stdout.read(1 << 20)):
            text, end = rest + block, 0
            for match in pattern.finditer(text):
                yield int(match[1])
                end = match.end()
            rest = text[end:]


def many_frames(build: Path, folder: Path, *options: str) -> bool:
    folder.mkdir(parents=True, exist_ok=True)
    crash(folder, SOURCES / "values/deep.c", str(DEEP_FRAMES))
    command = [str(build / "corewalk"), "--no-cache", *options, "core", "exe"]
    plain, ours = Series("plain", command), Series("--args", [*command, "--args"])
    for series in plain, ours:
        if Timer(build / "bench-measure", folder).run(series, limit=DEEP_SECONDS) or series.stopped:
            sys.exit(f"{' '.join(series.command)} gave no whole report")
    depths = list(depths_in(folder, ours.command))
    count = DEEP_FRAMES + 1 if "--no-fold" in options else max(len(depths), 1)
    if depths != list(range(DEEP_FRAMES, DEEP_FRAMES - count, -1)):
        sys.exit("the arguments of the recursion are wrong")
    print(f"{' '.join(['--args', *options])} on {DEEP_FRAMES:,} frames: {ours.kib >> 10} MiB, and {plain.kib >> 10} MiB"
          f" without --args: {ours.kib / plain.kib:.2f} times as much (at most {MEMORY_TARGET})")
    return ours.kib <= plain.kib * MEMORY_TARGET


def main(build: Path, folder: Path) -> int:
    forms = (), ("--json",), ("--no-fold",), ("--no-fold", "--json")
    return not all([many_functions(build, folder), *(many_frames(build, folder / "recursion", *form) for form in forms),
                    one_global(build, folder / "bigdwarf")])


if __name__ == "__main__":
    sys.exit(main(*(Path(argument).resolve() for argument in sys.argv[1:])))
