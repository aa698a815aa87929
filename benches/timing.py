"""Timing processes from spawn to exit, and printing the results."""

import argparse
import contextlib
import os
import shlex
import statistics
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

WARM_UP_ROUNDS = 2
# In an argument, this stands for the number of the round.
ROUND = "{round}"


@dataclass(frozen=True)
class Job:
    argv: list[str]
    stdin: Path = Path(os.devnull)
    # Other people's hooks may answer through their exit status.
    must_succeed: bool = True
    # Whether the program is timed as it was just written, and not as after a restart.
    is_fresh: bool = False


@dataclass(frozen=True)
class Timing:
    """In milliseconds."""

    median: float
    p99: float

    def over(self, baseline: "Timing") -> float:
        return self.median / baseline.median

    def beside(self, baseline: "Timing") -> str:
        return f"{self.median:,.2f} ({self.over(baseline):.2f}x)"


def rounds(text: str) -> int:
    """The type of an option that counts rounds."""
    if int(text) < 2:
        raise argparse.ArgumentTypeError("at least 2 rounds are needed")
    return int(text)


def reload_from_disk(program: str) -> None:
    """A program that was just copied starts sooner, from larger pages, than it ever will again."""
    if hasattr(os, "posix_fadvise"):
        with Path(program).open("rb") as file:
            os.fsync(file.fileno())
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def interleave(
    jobs: Mapping[str, Job], count: int, cwd: Path, env: Mapping[str, str]
) -> dict[str, Timing]:
    """Run the jobs in turn, `count` times over, so that the machine's noise falls on all alike."""
    samples: dict[str, list[float]] = {name: [] for name in jobs}
    with contextlib.chdir(cwd):
        for program in {job.argv[0] for job in jobs.values() if not job.is_fresh}:
            reload_from_disk(program)
        for number in range(WARM_UP_ROUNDS + count):
            for name, job in jobs.items():
                argv = [word.replace(ROUND, str(number)) for word in job.argv]
                samples[name].append(time_once(replace(job, argv=argv), env))
    return {name: summarise(times[WARM_UP_ROUNDS:]) for name, times in samples.items()}


def time_once(job: Job, env: Mapping[str, str]) -> float:
    # `subprocess` would add its own work to every sample, and pull each ratio towards 1.
    files = [(os.POSIX_SPAWN_OPEN, 0, str(job.stdin), os.O_RDONLY, 0)]
    files += [(os.POSIX_SPAWN_OPEN, fd, os.devnull, os.O_WRONLY, 0) for fd in (1, 2)]
    start = time.perf_counter()
    _, status = os.waitpid(os.posix_spawn(job.argv[0], job.argv, env, file_actions=files), 0)
    elapsed = time.perf_counter() - start
    if status != 0 and job.must_succeed:
        code = os.waitstatus_to_exitcode(status)
        raise SystemExit(f"`{shlex.join(job.argv)}` exited with {code}")
    return elapsed * 1000


def summarise(times: list[float]) -> Timing:
    percentiles = statistics.quantiles(times, n=100, method="inclusive")
    return Timing(statistics.median(times), percentiles[-1])


def print_table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """In markdown, with a label in the first column and figures in the others."""
    for cells in (head, ["---", *["---:"] * (len(head) - 1)], *rows):
        print(f"| {' | '.join(cells)} |")
    print(flush=True)
