"""Times corewalk beside eu-stack, gdb and lldb, and says which targets are met. docs/speed.md has the method."""
import argparse
import os
import re
import shlex
import shutil
import statistics
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

import cases
import figures
import workloads
from figures import Result, Run, mebibytes, milliseconds
from timing import Series, Timer
from workloads import Frame, Shape

# The least that the fastest peer's time may be, divided by ours: names alone, no cache, warm.
TARGETS = {"small": (1.2, 16, 24), "heap": (2, 5, 18), "libs": (4.5, 6, 7), "bigdwarf": (80, 8, 12),
           "threads": (75, 52, 70), "deep": (75, 100, 110)}
# Here eu-stack is slower with names alone than with lines. The target for names is against that slower mode.
AGAINST_NAMES_ONLY = {"bigdwarf"}
MODES = ("names", "no cache", "warm", "json", "filling")
MAX_JSON_RATIO, MAX_GROWTH_PER_SCALE, MAX_STREAM_RATIO = 2, 1.2, 1.3
ROUNDS, GROWTH_ROUNDS, STREAM_ROUNDS = 15, 7, 3
PEER_LIMIT = 5  # seconds for one run of a peer
PEER_ALLOWANCE = 1.2  # seconds, after which a peer sits out the further rounds of a run
CONTENDER = 1.5  # a peer whose first run is within this factor of the best takes part in the rounds

FRAME = re.compile(r"^Thread |^  #\d+ +0x\w+  (q\d{5}_\w+)(?: \(inlined\))?(?: +at q\d{5}\.cc?:(\d+))?", re.MULTILINE)
STAGE, MAIN = re.compile(rb"q\d{5}_stage"), re.compile(rb"\bmain\b")


@dataclass
class Bench:
    build: Path
    programs: Path  # the folder that they are installed in
    folder: Path
    eu_stacks: list[str]
    cases: Path | None  # the folder of workloads that take the place of ours in the races
    missed: int = 0
    further: list[str] = field(default_factory=list)  # figures beyond the table

    def timer(self, name: str, shape: Shape) -> Timer:
        workloads.make(shape, self.folder / name)
        return Timer(self.build / "bench-measure", self.folder / name)

    def corewalk(self, mode: str) -> Series:
        options = {"names": ["--names-only", "--no-cache"], "no cache": ["--no-cache"], "json": ["--json"]}
        cache = self.folder / ("empty-cache" if mode == "filling" else "warm-cache")
        return Series(mode, [str(self.programs / "corewalk"), "--no-fold", *options.get(mode, []), "core", "exe"],
                      cache)

    def judge(self, met: bool, text: str) -> None:
        self.missed += not met
        print(f"  {'ok    ' if met else 'MISSED'}  {text}", flush=True)


def peers_of(bench: Bench) -> tuple[list[Series], list[Series]]:
    """For names alone, and for the full report. The debuggers cannot leave DWARF unread, and stand in both lists."""
    debuggers = [
        Series("gdb", ["gdb", "-nx", "-q", "-batch", "-iex", "set auto-load off", "-iex",
                       "set print frame-arguments none", "-ex", "set backtrace past-main on", "-ex",
                       "thread apply all bt", "exe", "core"]),
        Series("lldb", ["lldb", "-x", "-b", "-O", "settings set target.preload-symbols false", "-O",
                        'settings set frame-format "${frame.pc} ${function.name}'
                        '{ ${line.file.basename}:${line.number}}\\n"', "-o", "thread backtrace all", "-c", "core",
                        "exe"])]
    names, full = [], []
    for program in bench.eu_stacks:
        version = subprocess.run([program, "--version"], capture_output=True, text=True, check=True).stdout.split()[2]
        command = [program, "-n", "0", "--core", "core", "-e", "exe"]
        names.append(Series(f"eu-stack {version}", command))
        full.append(Series(f"eu-stack {version} -s -i", [*command, "-s", "-i"]))
    return names + debuggers, full + debuggers


def stacks_in(text: str) -> list[list[Frame]]:
    stacks: list[list[Frame]] = []
    for function, line in FRAME.findall(text):
        if function:
            stacks[-1].append((function, int(line or 0)))
        else:
            stacks.append([])
    return stacks


def check_frames(timer: Timer, shape: Shape, modes: list[Series]) -> None:
    """Ends the benchmark unless each mode gives every thread's frames as planned."""
    full, output = workloads.expected_stacks(shape), timer.folder / "output"
    for mode in modes:
        expected = full if mode.name != "names" else \
            [[(function, 0) for function, _ in stack if "_stage" in function] for stack in full]
        status = timer.run(Series(mode.name, mode.command, mode.cache), output)
        stacks = stacks_in(output.read_text())
        if status != 0 or stacks[:1] != expected[:1] or sorted(stacks) != sorted(expected):
            sys.exit(f"the frames in {output} ({mode.name}, exit status {status}) are not those of the plans")
    output.unlink()


def try_peers(timer: Timer, peers: list[Series], frame: re.Pattern[bytes], planned: int) -> None:
    """The first run of each. One that prints too few frames still counts, which is to its advantage."""
    output = timer.folder / "output"
    for peer in peers:
        timer.run(peer, output, PEER_LIMIT)
        shown = len(frame.findall(output.read_bytes()))
        if not shown and not peer.stopped:
            sys.exit(f"{peer.name} gives no frames in {timer.folder}; try make bench-deps")
        if shown < planned and not peer.stopped:
            print(f"  {peer.name} gives only {shown} of {planned} frames")


def fastest(peers: list[Series]) -> Series:
    return min(peers, key=lambda peer: peer.seconds)


def contenders_among(peers: list[Series]) -> list[Series]:
    """Those whose first run came close to the best. If all were stopped, one of them gives a lower bound."""
    best = fastest(peers)
    return [peer for peer in peers
            if peer is best or (not peer.stopped and peer.seconds <= CONTENDER * best.seconds + 0.01)]


def run_once(bench: Bench, timer: Timer, kinds: list[list[Series]]) -> Run:
    """`kinds` are the peers for any report with names, those of them without lines, and those with."""
    ours = {mode: bench.corewalk(mode) for mode in MODES}
    peers = {peer.name: Series(peer.name, peer.command) for kind in kinds for peer in kind}
    for _ in range(ROUNDS):
        shutil.rmtree(bench.folder / "empty-cache", ignore_errors=True)
        for series in ours.values():
            timer.run(series)
        for series in peers.values():
            if sum(series.times) < PEER_ALLOWANCE:
                timer.run(series, limit=PEER_LIMIT)
    return Run(ours, *(fastest([peers[peer.name] for peer in kind]) for kind in kinds))


def race(bench: Bench, name: str, runs: int) -> Result:
    names, full = peers_of(bench)
    peers = names + [peer for peer in full if peer not in names]
    texts = [bench.corewalk(mode) for mode in MODES if mode != "json"]
    print(f"\n{name}", flush=True)
    if bench.cases:
        timer = Timer(bench.build / "bench-measure", bench.cases / name)
        cases.check_frames(timer, texts)
        try_peers(timer, peers, MAIN, 1)
    else:
        shape = workloads.SHAPES[name]
        timer = bench.timer(name, shape)
        check_frames(timer, shape, texts)
        try_peers(timer, peers, STAGE, shape.threads * shape.depth)
    for peer in peers:
        print(f"  {peer.name:24} {milliseconds(peer):>8} ms {mebibytes(peer):>6} MiB, in its first run", flush=True)
    kinds = [contenders_among(kind) for kind in (peers, names if name in AGAINST_NAMES_ONLY else peers, full)]
    leanest = (min(kind, key=lambda peer: (peer.stopped, peer.kib)) for kind in (peers, full))
    return Result(name, [run_once(bench, timer, kinds) for _ in range(runs)], *leanest)


def judge_race(bench: Bench, result: Result) -> None:
    for mode, target in [*zip(MODES, TARGETS[result.workload]), ("filling", 1)]:
        run = result.median(mode)
        each = ", ".join(f"{other.ratio(mode):.1f}" for other in result.runs)
        bench.judge(run.ratio(mode) >= target,
                    f"{mode}: {milliseconds(run.ours[mode])} ms, {run.ratio(mode):.1f} times as fast as"
                    f" {run.peer(mode).name} (at least {target}; the runs gave {each})")
    if result.workload in AGAINST_NAMES_ONLY:
        ratio = statistics.median(run.peer_any.seconds / run.ours["names"].seconds for run in result.runs)
        bench.further.append(f"`{result.workload}` with names alone is {ratio:.1f} times as fast as the fastest peer in"
                             f" any mode ({result.median('names').peer_any.name}).")
        print(f"          {bench.further[-1]}")
    for what, modes, peer in [("names", MODES[:1], result.leanest_any), ("full", MODES[1:], result.leanest_full)]:
        ours = max((run.ours[mode] for run in result.runs for mode in modes), key=lambda series: series.kib)
        bench.judge(ours.kib < peer.kib,
                    f"memory, {what}: {mebibytes(ours)} MiB at most; {peer.name} takes {mebibytes(peer)}")
    ratio = statistics.median(run.ours["json"].seconds / run.ours["warm"].seconds for run in result.runs)
    bench.judge(ratio <= MAX_JSON_RATIO, f"json: {ratio:.2f} times the time of text (at most {MAX_JSON_RATIO})")


def measure_growth(bench: Bench, name: str, scale: int) -> None:
    shape = workloads.SHAPES[name]
    timers = [bench.timer(name, shape), bench.timer(f"{name}-{scale}", shape.scaled(scale))]
    usual, large = bench.corewalk("warm"), bench.corewalk("warm")
    check_frames(timers[1], shape.scaled(scale), [large])
    for _ in range(GROWTH_ROUNDS):
        timers[0].run(usual)
        timers[1].run(large)
    time, memory, most = large.seconds / usual.seconds, large.kib / usual.kib, MAX_GROWTH_PER_SCALE * scale
    bench.further.append(f"`{name}` at {scale} times the size takes {time:.1f} times the time and {memory:.1f} times"
                         " the memory.")
    bench.judge(max(time, memory) <= most, f"{bench.further[-1]} (at most {most:.0f})")


def measure_streams(bench: Bench) -> None:
    shape = workloads.SHAPES["heap"]
    timer = bench.timer("heap", shape)
    if not (timer.folder / "core.zst").exists():
        subprocess.run(["zstd", "-q", "-f", "-T0", "core", "-o", "partial.zst"], cwd=timer.folder, check=True)
        (timer.folder / "partial.zst").rename(timer.folder / "core.zst")
    corewalk = shlex.quote(str(bench.programs / "corewalk")) + " --no-fold"
    for what, ours, alone in [("through a pipe", f"cat core | {corewalk} - exe", "cat core | cat"),
                              ("compressed", f"{corewalk} core.zst exe", "zstd -dc core.zst")]:
        pair = [Series("warm", ["sh", "-c", command], bench.folder / "warm-cache") for command in (ours, alone)]
        check_frames(timer, shape, pair[:1])
        for series in pair * STREAM_ROUNDS:
            timer.run(series)
        ratio = pair[0].seconds / pair[1].seconds
        bench.further.append(f"`heap` {what} takes {pair[0].seconds:.2f} s and {mebibytes(pair[0])} MiB:"
                             f" {ratio:.2f} times as long as `{alone}`.")
        bench.judge(ratio <= MAX_STREAM_RATIO, f"{bench.further[-1]} (at most {MAX_STREAM_RATIO})")
    hook = subprocess.run([Path(__file__).with_name("hook"), bench.folder],
                          env={**os.environ, "BUILD": str(bench.programs)})
    bench.judge(hook.returncode == 0, "the hook's targets")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help="where bench-measure is")
    parser.add_argument("--programs", type=Path, required=True, help="where corewalk and its hook are installed")
    parser.add_argument("--runs", type=int, default=1, help="how many, an odd number; the median ratio counts")
    parser.add_argument("--folder", type=Path, required=True, help="where the workloads are kept")
    parser.add_argument("--cases", type=Path, help="race on the workloads in this folder instead: see cases.py")
    parser.add_argument("--eu-stack", action="append", default=[], help="another eu-stack, beside the one in PATH")
    parser.add_argument("--only", nargs="+", choices=TARGETS, default=list(TARGETS), help="these workloads alone")
    parser.add_argument("--scale", type=int, default=10, help="for the test of growth; 1 leaves that out")
    parser.add_argument("--no-streams", action="store_true", help="leave out pipes, compression and the hook")
    parser.add_argument("--docs", type=Path, help="write the figures into this folder's speed.md and speed.svg")
    options = parser.parse_args()
    bench = Bench(options.build.resolve(), options.programs.resolve(), options.folder.resolve(),
                  ["eu-stack", *options.eu_stack], options.cases and options.cases.resolve())

    shutil.rmtree(bench.folder / "warm-cache", ignore_errors=True)
    bench.timer("primer", workloads.PRIMER).run(bench.corewalk("warm"))
    results = []
    for name in options.only:
        results.append(race(bench, name, options.runs))
        judge_race(bench, results[-1])
    print()
    for name in options.only:
        if workloads.SHAPES[name].grows and options.scale > 1:
            measure_growth(bench, name, options.scale)
    if "heap" in options.only and not options.no_streams:
        measure_streams(bench)
    print(f"\n{figures.table(results)}\n\nTargets missed: {bench.missed}")
    if options.docs:
        figures.write(options.docs, results, bench.further)
    sys.exit(bench.missed > 0)


if __name__ == "__main__":
    main()
