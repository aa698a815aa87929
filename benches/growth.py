"""Time calls and commands on a store, and on one that is ten times as large in one respect."""

import argparse
import json
import os
import shutil
import time
from collections.abc import Callable
from contextlib import chdir
from pathlib import Path
from typing import Any

from benches.product import Product, add_bin_option, environment, run, scratch
from benches.timing import Job, print_table, rounds, summarise, time_once


class Site:
    """A repository, and a session that holds the assignment `own` there."""

    def __init__(self, home: Path, product: Product) -> None:
        self.home, self.repo, self.product = home, home / "app", product
        self.state = home / ".syntaur/state"
        self.own = home / ".syntaur/missions/bench/assignments/own"
        self.env = environment(home)
        (home / ".gitconfig").write_text("[user]\nname = Dev\nemail = dev@example.com\n")
        run(["git", "init", "-qb", "main", "app"], home, self.env)
        run(["git", "commit", "-qm", "start", "--allow-empty"], self.repo, self.env)
        (self.repo / "build").mkdir()
        self.syntaur("create-mission", "Bench")
        self.syntaur("create-assignment", "Own", "--mission=bench")
        self.syntaur("grab", "own")
        self.start = self.hook("SessionStart", source="resume")
        time_once(self.start, self.env | {"CLAUDE_PID": str(os.getpid())})

    def syntaur(self, *args: str) -> None:
        run(self.product.cli(*args), self.repo, self.env)

    def command(self, *args: str) -> Job:
        return Job(self.product.cli(*args))

    def hook(self, event: str, tool: str = "", source: str = "", **tool_input: Any) -> Job:
        payload = {"hook_event_name": event, "session_id": "s", "cwd": str(self.repo)}
        file = self.home / f"{event}-{len(list(self.home.iterdir()))}.json"
        more = {"tool_name": tool, "tool_input": tool_input, "source": source}
        file.write_text(json.dumps(payload | more))
        return Job(self.product.hook("claude"), file)


def assignments(site: Site, count: int) -> dict[str, Job]:
    """Half of them depend on another, and `own` comes last in each index."""
    text = (site.own / "assignment.md").read_text()
    for number in range(count):
        copy = shutil.copytree(site.own, site.own.with_name(f"job{number}"))
        links = f"dependsOn: [job{number // 4}]" if number >= count / 2 else "dependsOn: []"
        (copy / "assignment.md").write_text(text.replace("dependsOn: []", links))
    site.syntaur("rebuild")
    own = "--assignment=bench/own"
    edits = {
        f"PostToolUse on {name}": site.hook("PostToolUse", "Write", file_path=str(site.own / name))
        for name in ("scratchpad.md", "plan.md", "assignment.md")
    }
    return edits | {
        "`progress`": site.command("progress", "Done", own),
        "`ask`": site.command("ask", "Which?", own),
        "`decision`": site.command("decision", "--title=Format", "--decision=JSON", own),
        "`show`": site.command("show", "bench/own"),
        "`complete`": site.command("complete", "bench/job1{round}", "--force"),
        "`cancel`": site.command("cancel", "bench/job2{round}", "--reason=Not wanted"),
        "`reopen`": site.command("reopen", "bench/job2{round}"),
        "`create-assignment`": site.command("create-assignment", "N{round}", "--mission=bench"),
        "`edit --depends-on`": site.command("edit", "bench/job3{round}", "--depends-on=own"),
        "`edit --slug`": site.command("edit", "bench/job4{round}", "--slug=x{round}"),
        "`edit --title`": site.command("edit", "bench/own", "--title=Own {round}"),
        "`assign`": site.command("assign", "bench/job1", "--agent=agent-{round}", "--force"),
        "`list`": site.command("list"),
    }


def progress_entries(site: Site, count: int) -> dict[str, Job]:
    file = site.own / "assignment.md"
    entries = "### 2027-01-01T09:00:00Z\nOne more step is done, and tested.\n\n" * count
    file.write_text(file.read_text().replace("## Progress\n", f"## Progress\n\n{entries}"))
    return {"PreToolUse": site.hook("PreToolUse", "Bash", command="ls")}


def claims(site: Site, count: int) -> dict[str, Job]:
    [record] = (site.state / "claims").iterdir()
    for number in range(count):
        other = {
            "assignmentSlug": f"w{number}",
            "workspace": f"/projects/{number}",
            "sessionId": "t",
        }
        claim = json.loads(record.read_text()) | other
        record.with_name(f"bench--w{number}-0").write_text(json.dumps(claim))
    time.sleep(0.1)
    removal = site.hook("PreToolUse", "Bash", command="rm -rf build")
    return {"PreToolUse, `rm -rf build`": removal, "SessionStart": site.start}


def sessions(site: Site, count: int) -> dict[str, Job]:
    for number in range(count):
        shutil.copytree(site.state / "sessions/s", site.state / f"sessions/s{number}")
    return {"`log`": site.command("log"), "SessionStart": site.start}


def worktrees(site: Site, count: int) -> dict[str, Job]:
    plan = site.home / "plan.md"
    plan.write_text("# Trees\n" + "".join(f"## t{number}\n" for number in range(count)))
    site.syntaur("create-mission", "--from", str(plan))
    for number in range(count):
        site.syntaur("grab", f"t{number}", "--worktree")
        site.syntaur("complete", f"t{number}")
    return {
        "`prune --dry-run`": site.command("prune", "--dry-run"),
        "`attention`": site.command("attention"),
    }


Growth = Callable[[Site, int], dict[str, Job]]
CASES: list[tuple[str, int, Growth]] = [
    ("assignments in one mission", 500, assignments),
    ("progress entries", 1000, progress_entries),
    ("claims", 100, claims),
    ("sessions", 500, sessions),
    ("worktrees", 30, worktrees),
]


def measure(args: argparse.Namespace, name: str, size: int, grow: Growth) -> list[list[str]]:
    with scratch() as one, scratch() as other:
        sites = [Site(home, args.product) for home in (one, other)]
        jobs = [grow(sites[0], size), grow(sites[1], size * 10)]
        rows = []
        for label in jobs[0]:
            samples: list[list[float]] = [[], []]
            for number in range(args.runs if grow is not worktrees else 3):
                for site, each, times in zip(sites, jobs, samples, strict=True):
                    argv = [word.replace("{round}", str(number)) for word in each[label].argv]
                    with chdir(site.repo):
                        times.append(time_once(Job(argv, each[label].stdin), site.env))
            small, large = map(summarise, samples)
            rows.append([f"{size:,} {name}: {label}", f"{small.median:.2f}", large.beside(small)])
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_bin_option(parser)
    parser.add_argument("--runs", type=rounds, default=40, help="per job (default: 40)")
    args = parser.parse_args()
    rows = (row for case in CASES for row in measure(args, *case))
    print_table(["Store and call", "ms", "At ten times the size"], rows)


if __name__ == "__main__":
    main()
