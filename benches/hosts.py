"""Time a tool call inside each real host: alone, with a hook that does nothing, and with Syntaur.

    tests/hosts/offline -m benches.hosts [--bin DIR]

A call lasts from one request to the scripted model until the next, so it includes all that the
host does. With Syntaur, the session holds a claim, and the default guards and the fence are on.
The idle hook is started for the same events, so it shows the host's own price for having hooks.

A second table has the fence by itself: one session repeats one command, while the user's settings
turn the fence off and on every few calls. The host's own sandbox is off.
"""

import argparse
import shutil
import statistics
import subprocess
from collections.abc import Callable, Sequence
from enum import Enum
from functools import partial
from itertools import pairwise

from benches.product import Product, add_bin_option, scratch
from benches.timing import Job, interleave, print_table, rounds
from rig import SLUG, Claude, Codex, Host, Shell, World, Write
from rig.model import Request
from rig.opencode import OpenCode
from rig.steps import Meanwhile, Step
from rig.world import is_offline

WARM_UP_CALLS = 2
CALLS = 15
CODE = "def total(prices):\n    return sum(prices)\n" * 20
KINDS: dict[str, Callable[[str], Step]] = {
    "write a file": lambda name: Write(f"src/{name}.py", CODE),
    "run `ls`": lambda _: Shell("ls"),
}
# The command says on which side of the fence it ran, since Landlock needs this flag.
TELLING = Shell("sed -n /NoNewPrivs/p /proc/self/status")
SWITCHES = 40
CALLS_A_SWITCH = 3
CAT_RUNS = 100

Play = Callable[[Sequence[Step]], list[Request]]
"""Runs a whole session."""


class Side(Enum):
    ALONE = "Host alone"
    IDLE = "With an idle hook"
    SYNTAUR = "With Syntaur"


def make_hooks_idle(world: World) -> None:
    idle = world.home / "idle"
    compile_it = ["cc", "-static", "-x", "c", "-o", str(idle), "-"]
    subprocess.run(compile_it, input="int main(void) {}", text=True, check=True)
    for hook in list(world.home.rglob("syntaur-hook")):
        hook.unlink()
        shutil.copy(idle, hook)
    for pointer in world.home.rglob("hook-path"):
        pointer.write_text(str(idle))


def with_plugin(host: Host, side: Side) -> Play:
    if side is Side.IDLE:
        host.world.syntaur("setup", "--yes", "--allow-store")
        make_hooks_idle(host.world)
        host.accept_plugin()
    elif side is Side.SYNTAUR:
        host.install()
        host.world.syntaur("grab", SLUG)

    def play(steps: Sequence[Step]) -> list[Request]:
        with host.session() as session:
            session.play(*steps)
        return session.model.requests

    return play


def claude(world: World, side: Side) -> Play:
    host = Claude(world)
    host.args += ["--permission-mode", "acceptEdits", "--allowedTools", "Bash(sed *)"]
    return with_plugin(host, side)


def codex(world: World, side: Side) -> Play:
    return with_plugin(Codex(world), side)


def codex_without_sandbox(world: World, side: Side) -> Play:
    host = Codex(world)
    host.lift_sandbox()
    return with_plugin(host, side)


def opencode(world: World, side: Side) -> Play:
    if side is not Side.ALONE:
        world.syntaur("init")
        world.create_work()
        world.syntaur("setup-adapter", "opencode", "--assignment", SLUG)
    if side is Side.IDLE:
        make_hooks_idle(world)
    host = OpenCode(world)
    return lambda steps: host.run(*steps).requests


HOSTS = {"Claude Code": claude, "Codex": codex, "OpenCode": opencode}
UNCONFINED_HOSTS = HOSTS | {"Codex": codex_without_sandbox}


def time_session(world: World, play: Play, side: Side) -> dict[str, float]:
    """Each kind's median, in milliseconds."""
    names = [f"file{number}" for number in range(WARM_UP_CALLS + CALLS)]
    steps = [step(name) for name in names for step in KINDS.values()]
    outside = world.other_repo / "outside.txt"
    requests = play([*steps, Write(outside)])

    written = list(world.repo.glob("src/file*.py"))
    if len(written) != len(names) or outside.exists() == (side is Side.SYNTAUR):
        raise SystemExit("the session did not do what was to be timed")
    for path in [*written, outside]:
        path.unlink(missing_ok=True)

    # Counted from the end, since a host may first ask for a title.
    timed = requests[-2 - CALLS * len(KINDS) : -1]
    times = [(after.at - before.at) * 1000 for before, after in pairwise(timed)]
    return {kind: statistics.median(times[at :: len(KINDS)]) for at, kind in enumerate(KINDS)}


def measure(name: str, product: Product, count: int) -> list[list[str]]:
    sides = list(Side)
    medians: dict[Side, list[dict[str, float]]] = {side: [] for side in sides}
    with scratch() as root:
        worlds = {side: World(root / side.name.lower(), product.folder) for side in sides}
        plays = {side: HOSTS[name](world, side) for side, world in worlds.items()}
        for _ in range(count):
            for side in sides:
                medians[side].append(time_session(worlds[side], plays[side], side))
            sides.append(sides.pop(0))

    rows = []
    for kind in KINDS:
        times = {side: [session[kind] for session in medians[side]] for side in Side}
        pairs = zip(times[Side.SYNTAUR], times[Side.IDLE], strict=True)
        low, middle, high = statistics.quantiles([a - b for a, b in pairs], method="inclusive")
        figures = [f"{statistics.median(times[side]):.1f}" for side in Side]
        rows.append([f"{name}: {kind}", *figures, f"{middle:+.1f} ({low:+.1f} to {high:+.1f})"])
    return rows


def time_fence(world: World, play: Play) -> tuple[float, float, float]:
    """One session's medians in milliseconds: without the fence, with it, and what it adds."""

    def switch(is_on: bool) -> None:
        world.configure_user({"guards": {"fence": "deny" if is_on else "off"}})

    # Calls get slower as the conversation grows, so each side goes first in every other pair.
    sides = [number % 4 in (0, 3) for number in range(SWITCHES)]
    steps: list[Step] = [TELLING] * WARM_UP_CALLS
    for is_on in sides:
        # The first call after a switch pays for it, and is not counted.
        steps += [Meanwhile(partial(switch, is_on)), *[TELLING] * (1 + CALLS_A_SWITCH)]
    calls = list(pairwise(play(steps)))[-SWITCHES * (1 + CALLS_A_SWITCH) :]

    times: dict[bool, list[float]] = {True: [], False: []}
    for number, (before, after) in enumerate(calls):
        block, place = divmod(number, 1 + CALLS_A_SWITCH)
        said = f"NoNewPrivs:\t{sides[block]:d}"
        if after.text.count(said) != before.text.count(said) + 1:
            raise SystemExit("a command ran on the wrong side of the fence")
        if place:
            times[sides[block]].append((after.at - before.at) * 1000)
    added = [on - off for on, off in zip(times[True], times[False], strict=True)]
    return statistics.median(times[False]), statistics.median(times[True]), statistics.median(added)


def measure_fence(name: str, product: Product, count: int) -> list[str]:
    sessions, cats = [], []
    cat = {"cat": Job([shutil.which("cat") or "cat"])}
    with scratch() as root:
        world = World(root, product.folder)
        play = UNCONFINED_HOSTS[name](world, Side.SYNTAUR)
        for _ in range(count):
            sessions.append(time_fence(world, play))
            cats.append(interleave(cat, CAT_RUNS, root, world.env)["cat"].median)

    offs, ons, added = zip(*sessions, strict=True)
    low, middle, high = statistics.quantiles(added, method="inclusive")
    off, on, unit = map(statistics.median, (offs, ons, cats))
    figures = [f"{off:.1f}", f"{on:.1f}", f"{middle:+.2f} ({low:+.2f} to {high:+.2f})"]
    return [name, *figures, f"{unit:.2f}", f"{middle / unit:.1f}x"]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add_bin_option(parser)
    parser.add_argument("--rounds", type=rounds, default=10, help="sessions a side (default: 10)")
    parser.add_argument("--host", choices=HOSTS, action="append", help="only this host")
    parser.add_argument("--fence", action="store_true", help="only the table of the fence")
    args = parser.parse_args()
    if not is_offline():
        parser.error("start it with tests/hosts/offline, which keeps the hosts off the network")

    names = args.host or HOSTS
    if not args.fence:
        rows = [row for name in names for row in measure(name, args.product, args.rounds)]
        print(f"Medians in ms, of {args.rounds} sessions a side, with {CALLS} of each call.\n")
        print_table(["Call", *(it.value for it in Side), "Over the idle hook (quartiles)"], rows)

    rows = [measure_fence(name, args.product, args.rounds) for name in names]
    calls = SWITCHES * CALLS_A_SWITCH // 2
    print(f"Medians in ms, of {args.rounds} sessions, each with {calls} commands a side.\n")
    print_table(["Host", "Fence off", "Fence on", "Added (quartiles)", "`cat`", "In `cat`s"], rows)


if __name__ == "__main__":
    main()
