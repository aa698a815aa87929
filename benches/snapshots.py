"""Time what snapshots and the overlap guard add to a hook call, as multiples of `cat`."""

import argparse
import json
from typing import Any

from benches.boundary.world import build
from benches.hook import SOURCE, WRITE, Bench, as_claude_code, grab
from benches.product import add_bin_option, command, run
from benches.timing import Job, interleave, print_table, rounds

READ = {"tool_name": "Read", "tool_input": {}}
# Only a change to the workspace asks for a snapshot, and this is one to the assignment's folder.
ELSEWHERE = {"file_path": "{ASSIGN}/notes.txt", "content": SOURCE}


def add_rival(bench: Bench) -> None:
    """Other open work has changed the file that the timed calls write."""
    bench.syntaur("create-assignment", "rival", "--mission", bench.world["MISSION"].name)
    run(bench.product.cli("grab", "rival", "--worktree"), bench.world["WS"], bench.world.env)
    for tree in (bench.world["WS"], bench.world["WS"] / ".syntaur/worktrees/rival"):
        (tree / "src/new.rs").write_text(f"// {tree.name}\n")


def measure(args: argparse.Namespace) -> list[list[str]]:
    with build() as world:
        bench = Bench(world, args, as_claude_code(world))
        grab(bench)
        add_rival(bench)

        def call(name: str, **fields: Any) -> Job:
            stdin = world.root / f"{name}.json"
            stdin.write_text(json.dumps(bench.payload("PostToolUse", **fields)))
            return Job(bench.product.hook("claude"), stdin)

        read, write = call("read", **READ), call("write", tool_name="Write", tool_input=WRITE)
        cat = Job(command(["cat"]), write.stdin)
        interleave({"first": write}, 2, world["WS"], bench.env)
        (requests,) = (world["HOME"] / ".syntaur/state/snapshot-requests").iterdir()
        aside = world.root / "requests"
        # Each timed call follows a `cat`, and finds no snapshot under way, as at a model's pace.
        steps = [
            ("wait", Job(command(["flock", str(requests), "true"]))),
            ("warm the caches", read),
            ("cat", cat),
            ("read", read),
            ("elsewhere", call("elsewhere", tool_name="Write", tool_input=ELSEWHERE)),
            ("hide", Job(command(["mv", str(requests), str(aside)]))),
            ("read, never a snapshot", read),
            ("restore", Job(command(["mv", str(aside), str(requests)]))),
            ("write", write),
        ]
        jobs: dict[str, Job] = {}
        for name, job in steps:
            jobs |= {f"before {name}": cat, name: job}
        times = interleave(jobs, args.runs, world["WS"], bench.env)
        interleave({"wait": jobs["wait"]}, 2, world["WS"], bench.env)
        if not bench.syntaur("undo", world["ASSIGN"].name, "--list"):
            raise SystemExit("no snapshot was taken")

    def row(label: str, name: str, baseline: str) -> list[str]:
        whole, bare = (times[it].over(times["cat"]) for it in (name, baseline))
        return [label, f"{bare:.2f}x", f"{whole:.2f}x", f"{whole - bare:.2f}x"]

    return [
        row("A call that changes nothing", "read", "read, never a snapshot"),
        row("A call that changes the workspace", "write", "elsewhere"),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_bin_option(parser)
    parser.add_argument("--runs", type=rounds, default=200, help="(default: 200)")
    print_table(["PostToolUse", "Without", "With", "Added"], measure(parser.parse_args()))


if __name__ == "__main__":
    main()
