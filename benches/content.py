"""Count the findings of `syntaur check` in a tree, and compare them with other secret scanners.

The tree is the top of a throwaway git repository, so that `secrets` denies there. The peers are
found on PATH, and neither contacts anybody.
"""

import argparse
import json
import resource
import statistics
import subprocess
import time
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from benches.product import add_bin_option, command, environment, scratch
from benches.timing import print_table

Places = set[tuple[str, int]]


def ours(output: str) -> Places:
    return {(row["path"], row["line"]) for row in json.loads(output) if row["guard"] == "secrets"}


def of_ripsecrets(output: str) -> Places:
    rows = (line.split(":", 2) for line in output.split("\n") if line.startswith("./"))
    return {(path.removeprefix("./"), int(line)) for path, line, _ in rows}


def of_detect_secrets(output: str) -> Places:
    files = json.loads(output)["results"]
    return {(path, row["line_number"]) for path, rows in files.items() for row in rows}


PEERS: dict[str, tuple[list[str], Callable[[str], Places]]] = {
    "ripsecrets": (["."], of_ripsecrets),
    "detect-secrets": (
        ["scan", "--no-verify", "--all-files", "--exclude-files", r"^\.git/", "."],
        of_detect_secrets,
    ),
}


@dataclass(frozen=True)
class Scan:
    output: str
    wall_seconds: float
    cpu_seconds: float


def cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def scan(argv: list[str], tree: Path, env: Mapping[str, str]) -> Scan:
    wall, cpu = time.perf_counter(), cpu_of_children()
    done = subprocess.run(argv, cwd=tree, env=env, capture_output=True)
    wall, cpu = time.perf_counter() - wall, cpu_of_children() - cpu
    # Findings make a scanner exit with 1.
    if done.returncode != 0 and not (done.returncode == 1 and done.stdout):
        raise SystemExit(f"{argv[0]} exited with {done.returncode}:\n{done.stderr.decode()}")
    return Scan(done.stdout.decode(errors="replace"), wall, cpu)


def print_counts(output: str) -> None:
    counts = Counter(f"{row['guard']}/{row['rule']} ({row['level']})" for row in json.loads(output))
    print_table(["Finding", "Count"], ([kind, str(counts[kind])] for kind in sorted(counts)))


def print_comparison(scans: Mapping[str, list[Scan]], places: Mapping[str, Places]) -> None:
    print_table(
        ["Scanner", "Lines with secrets", "Shared with syntaur", "Wall s", "CPU s"],
        (
            [
                name,
                str(len(places[name])),
                str(len(places[name] & places["syntaur"])),
                f"{statistics.median(run.wall_seconds for run in runs):.2f}",
                f"{statistics.median(run.cpu_seconds for run in runs):.2f}",
            ]
            for name, runs in scans.items()
        ),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tree", type=Path)
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=list(PEERS))
    parser.add_argument("--rounds", type=int, choices=range(1, 100), metavar="N", default=3)
    parser.add_argument("--list", action="store_true", help="list what only a peer finds")
    add_bin_option(parser)
    args = parser.parse_args()
    if not (args.tree / ".git").exists():
        parser.error(f"{args.tree} is no git repository; run `git init` there")

    jobs = {"syntaur": args.product.cli("check", "--format", "json")}
    jobs |= {name: command([name, *PEERS[name][0]]) for name in args.peers}
    scans: dict[str, list[Scan]] = {name: [] for name in jobs}
    with scratch() as home:
        for _ in range(args.rounds):
            for name, argv in jobs.items():
                scans[name].append(scan(argv, args.tree, environment(home)))

    places = {"syntaur": ours(scans["syntaur"][0].output)}
    places |= {name: PEERS[name][1](scans[name][0].output) for name in args.peers}
    print_counts(scans["syntaur"][0].output)
    print_comparison(scans, places)
    if args.list:
        for name in args.peers:
            for path, line in sorted(places[name] - places["syntaur"]):
                print(f"{name}: {path}:{line}")


if __name__ == "__main__":
    main()
