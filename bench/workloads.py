"""Builds the benchmark's programs and has them crash.

A program is programs/driver.c and units of generated stages. Each thread follows a seeded plan through the stages, so
the plans alone say which frames the core has. Hundreds of units would take minutes to compile: one is compiled, and
the others are copies of it with another name of the same length.
"""
import array
import hashlib
import random
import resource
import shutil
import subprocess
from dataclasses import dataclass, replace
from pathlib import Path

PROGRAMS = Path(__file__).resolve().parent / "programs"
CRASH = PROGRAMS.parent.parent / "test/cores/crash"
FLAGS = ["-O2", "-g", "-fno-ipa-icf", f"-I{PROGRAMS}"]
TEMPLATE = "q99999"
TEMPLATE_ID = hashlib.sha1(b"template").digest()
ENDINGS, WAITS = 8, range(1, 5)  # as in driver.c
STACK_BYTES_PER_FRAME = 160


@dataclass(frozen=True)
class Shape:
    """A workload. `grows` names the fields that the scale multiplies."""
    threads: int = 1
    depth: int = 3
    units: int = 1
    stages: int = 3  # in each unit
    bystanders: int = 0  # functions in each unit that are on no stack
    heap_mib: int = 0
    kind: str = "c"  # or "c++", or "libraries"
    grows: tuple[str, ...] = ()

    def scaled(self, scale: int) -> "Shape":
        return replace(self, **{name: getattr(self, name) * scale for name in self.grows})


SHAPES = {
    "small": Shape(),
    "heap": Shape(threads=4, depth=8, stages=32, heap_mib=2048),
    "libs": Shape(depth=500, units=500, stages=1, bystanders=100, kind="libraries", grows=("depth", "units")),
    "bigdwarf": Shape(threads=8, depth=16, units=600, stages=8, bystanders=180, kind="c++"),
    "threads": Shape(threads=2000, depth=28, stages=384, grows=("threads",)),
    "deep": Shape(depth=100_000, stages=384, grows=("depth",)),
}
# The other program, whose crash fills the cache.
PRIMER = Shape(depth=1, stages=1)

Frame = tuple[str, int]  # a function and its line


def unit_name(number: int) -> str:
    return f"q{number:05}"


def source_of(shape: Shape) -> tuple[str, list[int]]:
    """A unit's text, and the first of each stage's three lines: the inlined call, the way to it, the direct call."""
    lines, firsts = ['#include "stage.h"'], []
    if shape.kind == "c++":
        lines += [f"#define UNIT {TEMPLATE}", '#include "model.h"']
    for i in range(shape.stages):
        size = "16 + (*plan & 15)" if i % 8 == 7 else str(8 + i * 29 % 80)
        firsts.append(len(lines) + 1)
        lines += [f"static inline __attribute__((always_inline)) long {TEMPLATE}_relay{i}(const unsigned *plan)"
                  " { return CALL_NEXT(plan, relayed); }",
                  f"static long {TEMPLATE}_stage{i}(const unsigned *plan) {{ volatile char pad[{size}]; pad[0] = 1;"
                  f" if (*plan & 1) return {TEMPLATE}_relay{i}(plan) * pad[0];",
                  "return CALL_NEXT(plan, direct) + pad[0]; }"]
    lines += [f"__attribute__((used)) static long {TEMPLATE}_bystander{i}(const long *table, long key)"
              f" {{ return table[key] * {i + 3} + table[{i}]; }}" for i in range(shape.bystanders)]
    listed = ", ".join(f"{TEMPLATE}_stage{i}" for i in range(shape.stages))
    lines.append(f"__attribute__((constructor)) static void begin(void) {{ static stage *const all[] = {{{listed}}};"
                 f' enlist("{TEMPLATE}", all, {shape.stages}); }}')
    return "\n".join(lines) + "\n", firsts


def plans_of(shape: Shape) -> list[list[int]]:
    """With many units, no two frames are in the same one."""
    chance = random.Random(1)
    count = shape.threads * shape.depth
    units = chance.sample(range(shape.units), count) if shape.units > 1 else [0] * count
    words = [2 * (ENDINGS + unit * shape.stages + chance.randrange(shape.stages)) + (chance.randrange(3) == 0)
             for unit in units]
    return [words[thread::shape.threads] + [2 * chance.choice(WAITS) if thread else 0]
            for thread in range(shape.threads)]


def expected_stacks(shape: Shape) -> list[list[Frame]]:
    """The frames of the stages in each thread, innermost first. The crashed thread is the first."""
    firsts = source_of(shape)[1]

    def frames_of(word: int) -> list[Frame]:
        unit, i = divmod(word // 2 - ENDINGS, shape.stages)
        relay, stage = (f"{unit_name(unit)}_{role}{i}" for role in ("relay", "stage"))
        return [(relay, firsts[i]), (stage, firsts[i] + 1)] if word & 1 else [(stage, firsts[i] + 2)]

    plans = plans_of(shape)
    by_word = {word: frames_of(word) for word in {word for plan in plans for word in plan[:-1]}}
    return [[frame for word in plan[-2::-1] for frame in by_word[word]] for plan in plans]


def build(shape: Shape, folder: Path) -> None:
    shared = shape.kind == "libraries"
    source = TEMPLATE + (".cc" if shape.kind == "c++" else ".c")
    (folder / source).write_text(source_of(shape)[0])
    how = ["-shared", "-fPIC", f"-Wl,--build-id=0x{TEMPLATE_ID.hex()}"] if shared else ["-c"]
    subprocess.run(["gcc", *FLAGS, *how, source, "-o", "template"], cwd=folder, check=True)

    template = (folder / "template").read_bytes()
    copies = [folder / (unit_name(number) + (".so" if shared else ".o")) for number in range(shape.units)]
    for copy in copies:
        name = copy.stem.encode()
        copy.write_bytes(template.replace(TEMPLATE.encode(), name).replace(TEMPLATE_ID, hashlib.sha1(name).digest()))
    objects = [] if shared else copies
    inputs = ["-rdynamic", "-Wl,-rpath,$ORIGIN"] if shared else [copy.name for copy in copies]
    subprocess.run(["g++" if shape.kind == "c++" else "gcc", *FLAGS, "-Wl,--build-id", "-pthread", "-o", "exe",
                    *inputs, "-x", "c", PROGRAMS / "driver.c"], cwd=folder, check=True)
    for leftover in objects:
        leftover.unlink()


def crash(shape: Shape, folder: Path) -> None:
    def make_room() -> None:
        resource.setrlimit(resource.RLIMIT_STACK, ((8 << 20) + STACK_BYTES_PER_FRAME * shape.depth,
                                                   resource.getrlimit(resource.RLIMIT_STACK)[1]))

    words = array.array("I", [word for plan in plans_of(shape) for word in [len(plan), *plan]])
    (folder / "plans").write_bytes(words.tobytes())
    libraries = shape.units if shape.kind == "libraries" else 0
    subprocess.run([CRASH, "/bin/sh", "-c", f"exec ./exe {shape.heap_mib} {libraries} <plans"],
                   cwd=folder, check=True, preexec_fn=make_room)


def make(shape: Shape, folder: Path) -> None:
    """Leaves `core` and `exe` in the folder, unless the same recipe has done so before."""
    sources = b"".join(path.read_bytes() for path in [Path(__file__), *sorted(PROGRAMS.glob("*.[ch]"))])
    recipe, stamp = f"{shape} {folder} {hashlib.sha1(sources).hexdigest()}", folder / "recipe"
    if stamp.exists() and stamp.read_text() == recipe:
        return
    if stamp.exists():
        shutil.rmtree(folder)
    folder.mkdir(parents=True)
    stamp.touch()
    build(shape, folder)
    crash(shape, folder)
    stamp.write_text(recipe)
