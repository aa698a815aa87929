"""Time a tool call inside each real host, with and without Syntaur.

    tests/hosts/offline -m benches.hosts [--bin DIR]

A call lasts from one request to the scripted model until the next, so it includes all that the
host does. With Syntaur, the session holds a claim and the default guards are on.
"""

import argparse
import statistics
from collections.abc import Callable, Sequence
from itertools import pairwise

from benches.product import Product, add_bin_option, scratch
from benches.timing import print_table, rounds
from rig import SLUG, Claude, Codex, Host, Shell, World, Write
from rig.model import Request
from rig.opencode import OpenCode
from rig.steps import Step
from rig.world import is_offline

WARM_UP_CALLS = 2
CALLS = 15
CODE = "def total(prices):\n    return sum(prices)\n" * 20
KINDS: dict[str, Callable[[str], Step]] = {
    "write a file": lambda name: Write(f"src/{name}.py", CODE),
    "run `ls`": lambda _: Shell("ls"),
}

Play = Callable[[Sequence[Step]], list[Request]]
"""Runs a whole session."""


def with_plugin(host: Host, installed: bool) -> Play:
    if installed:
        host.install()
        host.world.syntaur("grab", SLUG)

    def play(steps: Sequence[Step]) -> list[Request]:
        with host.session() as session:
            session.play(*steps)
        return session.model.requests

    return play


def claude(world: World, installed: bool) -> Play:
    host = Claude(world)
    host.args += ["--permission-mode", "acceptEdits"]
    return with_plugin(host, installed)


def codex(world: World, installed: bool) -> Play:
    return with_plugin(Codex(world), installed)


def opencode(world: World, installed: bool) -> Play:
    if installed:
        world.syntaur("init")
        world.create_work()
        world.syntaur("setup-adapter", "opencode", "--assignment", SLUG)
    host = OpenCode(world)
    return lambda steps: host.run(*steps).requests


HOSTS = {"Claude Code": claude, "Codex": codex, "OpenCode": opencode}


def time_session(world: World, play: Play, installed: bool) -> dict[str, float]:
    """Each kind's median, in milliseconds."""
    names = [f"file{number}" for number in range(WARM_UP_CALLS + CALLS)]
    steps = [step(name) for name in names for step in KINDS.values()]
    outside = world.other_repo / "outside.txt"
    requests = play([*steps, Write(outside)])

    written = list(world.repo.glob("src/file*.py"))
    if len(written) != len(names) or outside.exists() == installed:
        raise SystemExit("the session did not do what was to be timed")
    for path in [*written, outside]:
        path.unlink(missing_ok=True)

    # Counted from the end, since a host may first ask for a title.
    timed = requests[-2 - CALLS * len(KINDS) : -1]
    times = [(after.at - before.at) * 1000 for before, after in pairwise(timed)]
    return {kind: statistics.median(times[at :: len(KINDS)]) for at, kind in enumerate(KINDS)}


def measure(name: str, product: Product, count: int) -> list[list[str]]:
    medians: dict[bool, list[dict[str, float]]] = {False: [], True: []}
    with scratch() as root:
        worlds = {side: World(root / str(int(side)), product.folder) for side in medians}
        plays = {side: HOSTS[name](world, side) for side, world in worlds.items()}
        for number in range(count):
            for side in sorted(medians, reverse=number % 2 == 1):
                medians[side].append(time_session(worlds[side], plays[side], side))

    rows = []
    for kind in KINDS:
        bare, hooked = ([session[kind] for session in medians[side]] for side in (False, True))
        added = [ours - theirs for ours, theirs in zip(hooked, bare, strict=True)]
        low, middle, high = statistics.quantiles(added, method="inclusive")
        without, with_it = statistics.median(bare), statistics.median(hooked)
        figures = [f"{without:.1f}", f"{with_it:.1f} ({with_it / without:.2f}x)"]
        rows.append([f"{name}: {kind}", *figures, f"{middle:+.1f} ({low:+.1f} to {high:+.1f})"])
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add_bin_option(parser)
    parser.add_argument("--rounds", type=rounds, default=10, help="pairs of sessions (default: 10)")
    parser.add_argument("--host", choices=HOSTS, action="append", help="only this host")
    args = parser.parse_args()
    if not is_offline():
        parser.error("start it with tests/hosts/offline, which keeps the hosts off the network")

    rows = [row for name in args.host or HOSTS for row in measure(name, args.product, args.rounds)]
    print(f"Medians in ms, of {args.rounds} pairs of sessions with {CALLS} of each call.\n")
    print_table(["Call", "Host alone", "With Syntaur", "Added in a pair (quartiles)"], rows)


if __name__ == "__main__":
    main()
