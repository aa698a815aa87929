"""Time `syntaur run` with stand-in agents, against the best schedule that there could be."""

import argparse
import json
import math
import os
import random
import statistics
import subprocess
import time
from datetime import datetime
from pathlib import Path

from benches.product import Product, add_bin_option, environment, run, scratch
from benches.timing import print_table

AGENT = """#!/bin/sh
slug=${{SYNTAUR_ASSIGNMENT#*/}}
sleep {seconds} &
echo "$slug" >"$slug.txt" && git add -A && git commit -qm "$slug"
wait && syntaur complete
"""
Graph = dict[str, list[str]]


def graphs(seed: int) -> dict[str, tuple[Graph, int]]:
    """Each with its number of agents."""
    dice = random.Random(seed)
    chain = {f"c{n}": [f"c{n - 1}"] if n else [] for n in range(4)}
    loose: Graph = {f"a{n}": [] for n in range(8)}
    mixed = {f"m{n}": [f"m{k}" for k in dice.sample(range(n), n // 16)] for n in range(48)}
    return {"A chain of 4 beside 8 others": (loose | chain, 3), "48 at random": (mixed, 16)}


def fewest_rounds(graph: Graph, agents: int) -> int:
    """A lower bound: the work that lies at least so deep still has to be shared out."""
    depths: dict[str, int] = {}
    for slug, needs in graph.items():
        depths[slug] = max((depths[need] + 1 for need in needs), default=0)
    deeper = {level: sum(it >= level for it in depths.values()) for level in depths.values()}
    return max(level + math.ceil(count / agents) for level, count in deeper.items())


def usage_of(pid: int) -> tuple[float, int]:
    """The process's own seconds of CPU, and the most megabytes that it has had."""
    ticks = Path(f"/proc/{pid}/stat").read_text().split()[13:15]
    peak = Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0]
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK"), int(peak) >> 10


def measure(product: Product, graph: Graph, agents: int, seconds: float) -> list[str]:
    with scratch() as home:
        env, repo = environment(home), home / "app"
        (home / ".gitconfig").write_text("[user]\nname = Dev\nemail = dev@example.com\n")
        (home / "agent").write_text(AGENT.format(seconds=seconds))
        (home / "agent").chmod(0o755)
        parts = [f"## {slug}\nDepends on: {', '.join(needs)}\n" for slug, needs in graph.items()]
        (home / "plan.md").write_text("# Bench\n" + "".join(parts))
        run(["git", "init", "-qb", "main", "app"], home, env)
        run(["git", "commit", "-qm", "start", "--allow-empty"], repo, env)
        run(product.cli("create-mission", "--from", "../plan.md"), repo, env)
        line = product.cli("run", "--yes", "--json", "--watch", f"--agents={agents}", "--")
        began, at = time.monotonic(), {}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        with subprocess.Popen([*line, home / "agent"], cwd=repo, env=env, **pipes) as runner:  # type: ignore[call-overload]
            while (event := json.loads(runner.stdout.readline()))["event"] != "idle":
                at[event["event"], event.get("slug")] = datetime.fromisoformat(event["at"])
            took, (busy, _) = time.monotonic() - began, usage_of(runner.pid)
            time.sleep(seconds)
            later, megabytes = usage_of(runner.pid)
            runner.terminate()
    gaps = [
        (at["started", slug] - max(at["merged", need] for need in needs)).total_seconds()
        for slug, needs in graph.items()
        if needs
    ]
    # A longer gap is a wait for a free agent.
    gap = statistics.median(it for it in gaps if it < seconds / 2) * 1000
    best = fewest_rounds(graph, agents) * seconds
    idle = (later - busy) * 1000
    return [str(agents), f"{took / best:.3f}x", f"{gap:.0f}", f"{idle:.0f}", str(megabytes)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_bin_option(parser)
    parser.add_argument("--seconds", type=float, default=5, help="for each agent (default: 5)")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    head = ["Mission", "Agents", "Of the best", "Ready to started, ms", "Idle CPU, ms", "MB"]
    cases = graphs(args.seed).items()
    print_table(head, ([name, *measure(args.product, *case, args.seconds)] for name, case in cases))


if __name__ == "__main__":
    main()
