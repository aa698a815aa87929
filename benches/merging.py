"""Time `grab --worktree`, `diff --stat` and `merge` beside the git commands that each needs."""

import argparse
import contextlib
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from benches.product import Product, add_bin_option, command, environment, run, scratch
from benches.timing import Job, print_table, rounds, summarise, time_once

FILES_PER_FOLDER = 50
STEPS = ("Make a worktree", "Show what changed", "Merge and clear up")


class Trial:
    """A repository in which each tool takes one small change from a worktree to main, in turn."""

    def __init__(self, home: Path, files: int) -> None:
        self.repo, self.env = home / "app", environment(home)
        self.samples: dict[tuple[str, str], list[float]] = defaultdict(list)
        (home / ".gitconfig").write_text(
            "[user]\nname = Dev\nemail = dev@example.com\n[gc]\nauto = 0\n"
        )
        for number in range(files):
            path = self.repo / f"src/{number // FILES_PER_FOLDER}/{number}.txt"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(f"line {number}\n" * 40)
        for line in ("init -qb main", "add -A", "commit -qm start", "gc -q"):
            self.run(["git", *line.split()])

    def run(self, argv: list[str], cwd: Path | None = None) -> None:
        run(argv, cwd or self.repo, self.env)

    def time(self, step: str, tool: str, *lines: list[str], cwd: Path | None = None) -> None:
        with contextlib.chdir(cwd or self.repo):
            took = sum(time_once(Job(command(line)), self.env) for line in lines)
        self.samples[step, tool].append(took)

    def change(self, tree: Path, name: str) -> None:
        (tree / "src/0/0.txt").write_text(name)
        self.run(["git", "commit", "-qam", name], tree)

    def with_git(self, name: str) -> None:
        tree = self.repo.with_name(name)
        self.time(STEPS[0], "git", ["git", "worktree", "add", "-qb", name, str(tree)])
        self.change(tree, name)
        showing = ["log --oneline main..", "diff --stat --merge-base main", "status --short"]
        self.time(STEPS[1], "git", *(["git", *line.split()] for line in showing), cwd=tree)
        merging = [f"merge -q --no-ff {name}", f"worktree remove {tree}", f"branch -qd {name}"]
        self.time(STEPS[2], "git", *(["git", *line.split()] for line in merging))

    def with_syntaur(self, product: Product, name: str) -> None:
        self.run(product.cli("create-assignment", name, "--mission", "bench"))
        self.time(STEPS[0], "Syntaur", product.cli("grab", name, "--worktree"))
        self.change(self.repo / ".syntaur/worktrees" / name, name)
        self.run(product.cli("review", name))
        self.time(STEPS[1], "Syntaur", product.cli("diff", name, "--stat"))
        self.time(STEPS[2], "Syntaur", product.cli("merge", name))

    def with_worktrunk(self, program: str, name: str) -> None:
        self.time(STEPS[0], "worktrunk", [program, "switch", "--create", name])
        tree = self.repo.with_name(f"app.{name}")
        self.change(tree, name)
        self.time(STEPS[2], "worktrunk", [program, "merge", "main"], cwd=tree)


def measure(args: argparse.Namespace, files: int, count: int) -> None:
    with scratch() as home:
        trial = Trial(home, files)
        trial.run(args.product.cli("create-mission", "Bench"))
        tools: dict[str, Callable[[str], None]] = {
            "git": trial.with_git,
            "Syntaur": lambda name: trial.with_syntaur(args.product, name),
        }
        if args.worktrunk:
            tools["worktrunk"] = lambda name: trial.with_worktrunk(args.worktrunk, name)
        for number in range(count):
            for tool, take_turn in tools.items():
                take_turn(f"{tool.lower()}-{number}")
    times = {key: summarise(samples) for key, samples in trial.samples.items()}

    def cell(step: str, tool: str) -> str:
        return times[step, tool].beside(times[step, "git"]) if (step, tool) in times else ""

    rows = [[step, *(cell(step, tool) for tool in tools)] for step in STEPS]
    print_table([f"{files:,} files, ms", *tools], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_bin_option(parser)
    parser.add_argument("--worktrunk", metavar="PROGRAM", help="worktrunk's `wt`, as a peer")
    parser.add_argument("--runs", type=rounds, default=30, help="on 200 files (default: 30)")
    parser.add_argument("--large", type=int, default=50_000, help="files (default: 50,000)")
    args = parser.parse_args()
    measure(args, 200, args.runs)
    if args.large:
        measure(args, args.large, max(2, args.runs // 6))


if __name__ == "__main__":
    main()
