"""Runs commands and keeps their times and sizes."""
import os
import resource
import statistics
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

OPEN_FILES = 1024


@dataclass
class Series:
    """The runs of one command. Where it was stopped, its figures are lower bounds."""
    name: str
    command: list[str]
    cache: Path | None = None
    times: list[float] = field(default_factory=list)
    kib: int = 0
    stopped: bool = False

    @property
    def seconds(self) -> float:
        return statistics.median(self.times)


@dataclass
class Timer:
    measure: Path  # measure.c's program
    folder: Path

    def run(self, series: Series, output: Path = Path(os.devnull), limit: int = 60) -> int:
        """Adds one run to the series, and returns its exit status."""
        def limit_files() -> None:
            resource.setrlimit(resource.RLIMIT_NOFILE, (OPEN_FILES, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))

        environment = {**os.environ, "DEBUGINFOD_URLS": "", "XDG_CACHE_HOME": str(series.cache or self.folder)}
        result = subprocess.run([self.measure, str(limit), output, *series.command], cwd=self.folder, env=environment,
                                stdin=subprocess.DEVNULL, capture_output=True, text=True, check=True,
                                preexec_fn=limit_files)
        seconds, kib, status = result.stdout.split()
        series.times.append(float(seconds))
        series.kib = max(series.kib, int(kib))
        series.stopped |= float(seconds) >= limit
        return int(status)
