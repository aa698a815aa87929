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
from benches.peers import make_backlog
from benches.product import Product, add_bin_option, command, environment, run, scratch
from benches.timing import ROUND, Job, Timing, interleave, print_table, rounds

# No generated assignment has this slug, so it can be named without its mission.
SLUG = "needle"
FIND = "find … -exec cat {} +"
CAT = "cat"

WHOLE_STORE = [
    "list --json",
    "status",
    "attention",
    f"search {SLUG}",
    "rebuild --check",
    "prune --dry-run",
    "doctor",
]
# Each round leaves the assignment in the state in which it found it.
ONE_ASSIGNMENT = [
    *("review SLUG --mission M", "start SLUG --mission M", "review SLUG", "start SLUG"),
    *("block SLUG --reason TEXT", "unblock SLUG", "fail SLUG", "reopen SLUG"),
    *("grab SLUG --mission M", "show", "brief", "progress TEXT", "plan --status approved"),
    *("criteria add N", "criteria tick N", "ask TEXT", "answer TEXT", "handoff --summary TEXT"),
    *("decision --title N --decision TEXT", "memory N TEXT", "resource N TEXT", "edit --title N"),
    *("allow ../notes", "explain README.md", "track-session", "sessions", "log", "usage"),
    *("release", "assign SLUG --agent N", "release SLUG", "archive M", "unarchive M"),
    *("create-mission N", "create-assignment N --mission N", "create-playbook N"),
    *("list-playbooks", "guards", "audit-context", "track-server --list", "completions bash"),
    *("init", "install-plugin", "setup-adapter cursor --remove"),
]
# Beyond this, Backlog.md takes minutes.
MAX_BACKLOG_TASKS = 5_000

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
        """It names no session, since some of the commands are refused to an agent."""
        return environment(self.home)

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

    def time_whole_store(self, count: int, backlog: str | None) -> Column:
        find = ["find", str(self.missions), "-name", "assignment.md", "-exec", "cat", "{}", "+"]
        jobs = {FIND: Job(command(find))}
        for line in WHOLE_STORE:
            jobs[line] = Job(self.product.cli(*line.split()), must_succeed=line != "doctor")
        jobs |= backlog_jobs(backlog, "task list --json")
        return interleave(jobs, count, self.workspace, self.env)

    def time_one_assignment(self, mission: str, count: int, backlog: str | None) -> Column:
        values = {"SLUG": SLUG, "M": mission, "TEXT": "One more step is done.", "N": f"n{ROUND}"}
        cat = Job(command(["cat"]))
        # A `cat` straight after a heavier process is slower, which would flatter the ratios.
        jobs = {"settle": cat, CAT: cat}
        for line in ONE_ASSIGNMENT:
            jobs[line] = Job(self.product.cli(*(values.get(word, word) for word in line.split())))
        times = interleave(jobs, count, self.workspace, self.env)
        del times["settle"]
        # It takes seconds on a large project, so it gets few rounds.
        edit = backlog_jobs(backlog, f"task edit 1 --assignee n{ROUND}")
        return times | interleave(edit, 3, self.workspace, self.env)


def backlog_jobs(program: str | None, line: str) -> dict[str, Job]:
    label = " ".join(["backlog", *line.split()[:2]])
    return {label: Job([program, *line.split()])} if program else {}


def report(title: str, baseline: str, columns: dict[int, Column]) -> None:
    def cell(times: Column, name: str) -> str:
        return times[name].beside(times[baseline]) if name in times else ""

    names = next(iter(columns.values()))
    rows = [[f"`{name}`", *(cell(times, name) for times in columns.values())] for name in names]
    print_table([title, *(f"{size:,} assignments" for size in columns)], rows)


def size(text: str) -> int:
    if int(text) < 1 or int(text) % MISSION_SIZE:
        raise argparse.ArgumentTypeError(f"a size is a positive multiple of {MISSION_SIZE}")
    return int(text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_bin_option(parser)
    parser.add_argument("--sizes", nargs="+", type=size, default=[100, 5_000, 50_000])
    parser.add_argument("--runs", type=rounds, default=30, help="on one assignment (default: 30)")
    parser.add_argument("--scans", type=rounds, default=10, help="of a whole store (default: 10)")
    parser.add_argument("--backlog", metavar="PROGRAM", help="time Backlog.md on as many tasks")
    args = parser.parse_args()
    whole, single = {}, {}
    for assignments in args.sizes:
        with scratch() as home:
            store = Store(args.product, home)
            mission = store.populate(assignments)
            backlog = args.backlog if assignments <= MAX_BACKLOG_TASKS else None
            if backlog:
                make_backlog(store.workspace, assignments)
            whole[assignments] = store.time_whole_store(args.scans, backlog)
            single[assignments] = store.time_one_assignment(mission, args.runs, backlog)
    report("Whole store", FIND, whole)
    report("One assignment", CAT, single)


if __name__ == "__main__":
    main()
