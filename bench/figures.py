"""The benchmark's results, as the table of docs/speed.md and the README's plot."""
import math
import re
from dataclasses import dataclass
from pathlib import Path

from timing import Series


@dataclass
class Run:
    """Interleaved rounds of ours and of the peers. A ratio is taken only within one."""
    ours: dict[str, Series]  # by mode
    peer_any: Series  # the fastest of all
    peer_names: Series  # the same, unless the target is against a mode without lines
    peer_full: Series

    def peer(self, mode: str) -> Series:
        return self.peer_names if mode == "names" else self.peer_full

    def ratio(self, mode: str) -> float:
        return self.peer(mode).seconds / self.ours[mode].seconds


@dataclass
class Result:
    workload: str
    runs: list[Run]
    leanest_any: Series
    leanest_full: Series

    def median(self, mode: str) -> Run:
        """The run with the median ratio."""
        return sorted(self.runs, key=lambda run: run.ratio(mode))[(len(self.runs) - 1) // 2]


def milliseconds(series: Series) -> str:
    value = series.seconds * 1000
    return (">" if series.stopped else "") + (f"{value:.1f}" if value < 100 else f"{value:,.0f}")


def mebibytes(series: Series) -> str:
    value = series.kib / 1024
    return (">" if series.stopped else "") + (f"{value:.1f}" if value < 10 else f"{value:.0f}")


def table(results: list[Result]) -> str:
    rows = ["| Workload | Names: peer | Names | Full: peer | Full, no cache | Full, warm | MiB: peer | MiB |",
            "|---" * 8 + "|"]
    for result in results:
        names, cold, warm = (f"{milliseconds(result.median(mode).ours[mode])} ({result.median(mode).ratio(mode):.1f}×)"
                             for mode in ("names", "no cache", "warm"))
        peer_names, peer_full = (f"{milliseconds(peer)} ({peer.name})"
                                 for peer in (result.median("names").peer_names, result.median("no cache").peer_full))
        rows.append(f"| `{result.workload}` | {peer_names} | {names} | {peer_full} | {cold} | {warm} |"
                    f" {mebibytes(result.leanest_full)} | {mebibytes(result.runs[0].ours['no cache'])} |")
    return "\n".join(rows)


def plot(results: list[Result]) -> str:
    """Three bars for each workload, on a logarithmic axis from 1 ms to 10 s."""
    left, top, decade, bar, gap = 80, 50, 120, 13, 12
    kinds = [("fastest of eu-stack, gdb and lldb", "#9aa0a6"), ("corewalk --no-cache", "#6ba3e0"),
             ("corewalk, warm cache", "#1a5fb4")]
    bottom = top + len(results) * (len(kinds) * bar + gap)
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" width="720" height="{bottom + 25}" font-family="sans-serif"'
             ' font-size="11"><rect width="100%" height="100%" fill="white"/>',
             f'<text x="{left}" y="16" font-size="13">Time for all stacks with lines and inlined frames'
             ' (logarithmic; shorter is better)</text>']
    for x, (label, colour) in zip((left, left + 220, left + 380), kinds):
        parts.append(f'<rect x="{x}" y="26" width="10" height="10" fill="{colour}"/>'
                     f'<text x="{x + 14}" y="35">{label}</text>')
    for power, label in enumerate(["1 ms", "10 ms", "100 ms", "1 s", "10 s"]):
        x = left + power * decade
        parts.append(f'<path d="M{x} {top - 4}V{bottom}" stroke="#ddd"/>'
                     f'<text x="{x}" y="{bottom + 14}" text-anchor="middle">{label}</text>')
    for row, result in enumerate(results):
        y = top + row * (len(kinds) * bar + gap)
        parts.append(f'<text x="{left - 8}" y="{y + 2 * bar - 3}" text-anchor="end">{result.workload}</text>')
        runs = {mode: result.median(mode) for mode in ("no cache", "warm")}
        bars = [(runs["no cache"].peer_full, runs["no cache"].peer_full.name),
                *((run.ours[mode], f"{run.ratio(mode):.1f}× faster") for mode, run in runs.items())]
        for i, ((series, remark), (_, colour)) in enumerate(zip(bars, kinds)):
            width = max(2, round(decade * math.log10(series.seconds * 1000)))
            parts.append(f'<rect x="{left}" y="{y + i * bar}" width="{width}" height="{bar - 2}" fill="{colour}"/>'
                         f'<text x="{left + width + 4}" y="{y + i * bar + 9}">{milliseconds(series)} ms,'
                         f' {remark}</text>')
    return "\n".join(parts) + "\n</svg>\n"


def write(docs: Path, results: list[Result], further: list[str]) -> None:
    page = docs / "speed.md"
    figures = "\n".join([table(results), "", *(f"- {line}" for line in further)])
    page.write_text(re.sub(r"(?s)(?<=<!-- figures -->\n).*(?=<!-- end of figures -->)", lambda _: figures + "\n",
                           page.read_text()))
    (docs / "speed.svg").write_text(plot(results))
