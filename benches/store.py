"""Time the CLI on synthetic stores whose missions hold 100 assignments each.

Commands that read the whole store are set against `find` and `cat` reading every assignment.md,
and commands on one assignment against `cat` with nothing to read.
"""

import argparse
import json
import os
from dataclasses import dataclass
from pathlib import Path

from benches.make_store import MISSION_SIZE, make_missions
from benches.product import Product, add_bin_option, command, environment, run, scratch
from benches.timing import Job, Timing, interleave, print_table, rounds

# No generated assignment has this slug, so it can be named without its mission.
SLUG = "needle"
FIND = "find … -exec cat {} +"
CAT = "cat"

Column = dict[str, Timing]


@dataclass(frozen=True)
class Store:
    product: Product
    home: Path

    @property
    def missions(self) -> Path:
        return self.home / ".syntaur/missions"

    @property
    def workspace(self) -> Path:
        return self.home / "app"

    @property
    def env(self) -> dict[str, str]:
        """With a session id, `grab` and `release` also write to syntaur.db, as an agent's do."""
        return environment(self.home) | {"SYNTAUR_SESSION_ID": "bench"}

    def syntaur(self, *args: str) -> str:
        return run(self.product.cli(*args), self.workspace, self.env)

    def populate(self, size: int) -> str:
        """Return the mission of SLUG, which is in progress and held by nobody."""
        self.workspace.mkdir()
        self.syntaur("init")
        mission = make_missions(self.missions, size - 1).name
        self.syntaur("create-assignment", SLUG, "--mission", mission)
        self.syntaur("start", SLUG)
        self.syntaur("rebuild")
        if (listed := len(json.loads(self.syntaur("list", "--json")))) != size:
            raise SystemExit(f"`list` found {listed} of {size} assignments")
        # Otherwise the timed commands would wait for these files to reach the disk.
        os.sync()
        return mission

    def time_whole_store(self, count: int) -> Column:
        find = ["find", str(self.missions), "-name", "assignment.md", "-exec", "cat", "{}", "+"]
        lines = ["list --json", "status", "attention", f"search {SLUG}", "rebuild --check"]
        jobs = {FIND: Job(command(find))}
        jobs |= {line: Job(self.product.cli(*line.split())) for line in lines}
        return interleave(jobs, count, self.workspace, self.env)

    def time_one_assignment(self, mission: str, count: int) -> Column:
        # Each round leaves the assignment in the state in which it found it.
        lines = [
            "review SLUG --mission M",
            "start SLUG --mission M",
            "review SLUG",
            "start SLUG",
            "grab SLUG --mission M",
            "progress TEXT",
            "show",
            "release",
        ]
        values = {"SLUG": SLUG, "M": mission, "TEXT": "One more step is done."}
        cat = Job(command(["cat"]))
        # A `cat` straight after a heavier process is slower, which would flatter the ratios.
        jobs = {"settle": cat, CAT: cat}
        for line in lines:
            jobs[line] = Job(self.product.cli(*(values.get(word, word) for word in line.split())))
        times = interleave(jobs, count, self.workspace, self.env)
        del times["settle"]
        return times


def report(title: str, baseline: str, columns: dict[int, Column]) -> None:
    names = next(iter(columns.values()))
    rows = [
        [f"`{name}`", *(times[name].beside(times[baseline]) for times in columns.values())]
        for name in names
    ]
    print_table([title, *(f"{size:,} assignments" for size in columns)], rows)


def size(text: str) -> int:
    if int(text) < 1 or int(text) % MISSION_SIZE:
        raise argparse.ArgumentTypeError(f"a size is a positive multiple of {MISSION_SIZE}")
    return int(text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_bin_option(parser)
    parser.add_argument("--sizes", nargs="+", type=size, default=[100, 5_000, 50_000])
    parser.add_argument("--runs", type=rounds, default=100, help="on one assignment (default: 100)")
    parser.add_argument("--scans", type=rounds, default=10, help="of a whole store (default: 10)")
    args = parser.parse_args()
    whole, single = {}, {}
    for assignments in args.sizes:
        with scratch() as home:
            store = Store(args.product, home)
            mission = store.populate(assignments)
            whole[assignments] = store.time_whole_store(args.scans)
            single[assignments] = store.time_one_assignment(mission, args.runs)
    report("Whole store", FIND, whole)
    report("One assignment", CAT, single)


if __name__ == "__main__":
    main()
