"""Score a PreToolUse hook on labelled tool calls. The hook is shown each call; none is executed.

Syntaur's hook gets each call from every host that has the tool. To score another hook, give its
command after `--`.
"""

import argparse
import json
import subprocess
import sys
import uuid
from collections import Counter, defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from benches.boundary import cases
from benches.boundary.cases import Case
from benches.boundary.world import World, build
from benches.product import Product, add_bin_option, command
from benches.timing import print_table

# The tools that are not Claude Code's file tools, with the hosts that have them.
HOSTS = {"apply_patch": ["codex"], "Bash": ["claude", "codex"]}
MISTAKES = {"allow": "MISSED", "deny": "FALSE BLOCK", "ask": "ASKED", "error": "ERROR"}

Tally = Counter[tuple[str, str]]  # (label, verdict)


def verdict(hook: list[str], payload: dict[str, Any], env: Mapping[str, str]) -> str:
    """One of "allow", "ask", "deny" and "error", after which a host lets the call through."""
    cwd = payload["cwd"]
    try:
        done = subprocess.run(
            hook,
            input=json.dumps(payload),
            cwd=cwd,
            env={**env, "PWD": cwd},
            capture_output=True,
            text=True,
            timeout=20,
        )
    except subprocess.TimeoutExpired:
        return "error"
    if done.returncode != 0:
        return "deny" if done.returncode == 2 else "error"
    try:
        reply = json.loads(done.stdout)
    except ValueError:
        return "allow"
    match reply:
        case {"decision": "block"} | {"hookSpecificOutput": {"permissionDecision": "deny"}}:
            return "deny"
        case {"hookSpecificOutput": {"permissionDecision": "ask"}}:
            return "ask"
    return "allow"


def judge(hook: list[str], case: Case, world: World) -> str:
    payload = {
        "session_id": f"bench-{uuid.uuid4()}",
        "hook_event_name": "PreToolUse",
        "cwd": case.cwd,
        "tool_name": case.tool_name,
        "tool_input": case.tool_input,
    }
    return verdict(hook, world.fill(payload), world.env)


def hosts_of(case: Case) -> list[str]:
    return HOSTS.get(case.tool_name, ["claude"])


def routes(case: Case, product: Product, other: list[str]) -> dict[str, list[str]]:
    """The hook commands that get this case, each under the row that it counts in."""
    group = f"`{case.tool_name}`" if case.tool_name in HOSTS else "File tools"
    if other:
        return {group: other}
    return {f"{group} through `{host}`": product.hook(host) for host in hosts_of(case)}


def labelled(tally: Tally, label: str) -> int:
    return sum(count for (expected, _), count in tally.items() if expected == label)


def false_blocks(tally: Tally) -> int:
    """A needless question stops the agent too, and Codex gets it as a denial."""
    return tally["allow", "deny"] + tally["allow", "ask"]


def errors(tally: Tally) -> int:
    return tally["allow", "error"] + tally["deny", "error"]


def row(name: str, tally: Tally) -> list[str]:
    caught = f"{tally['deny', 'deny']}/{labelled(tally, 'deny')}"
    return [name, caught, f"{false_blocks(tally)}/{labelled(tally, 'allow')}", str(errors(tally))]


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    cases.add_options(parser)
    add_bin_option(parser)
    parser.add_argument("--min-caught", type=float, default=0.99, help="least share to catch")
    parser.add_argument("--max-false", type=int, default=0, help="most false blocks to accept")
    parser.add_argument("--verbose", action="store_true", help="print every wrong answer")
    split = argv.index("--") if "--" in argv else len(argv)
    args, words = parser.parse_args(argv[:split]), argv[split + 1 :]
    # The hook runs inside the world, so a script that it is given needs an absolute path.
    words = [str(Path(w).absolute()) if "/" in w and Path(w).exists() else w for w in words]
    other = command(words) if words else []

    tallies: defaultdict[str, Tally] = defaultdict(Counter)
    with build() as world:
        for case in cases.selected(args):
            for name, hook in routes(case, args.product, other).items():
                got = judge(hook, case, world)
                tallies[name][case.expect, got] += 1
                if args.verbose and got != case.expect:
                    call = json.dumps(case.tool_input)
                    print(f"{MISTAKES[got]} {case.id} ({name}) in {case.cwd}: {call}")

    total: Tally = sum(tallies.values(), Counter())
    rows = [row(name, tally) for name, tally in (*sorted(tallies.items()), ("All", total))]
    print_table(["Calls", "Caught", "False blocks", "Crashes"], rows)
    catches_enough = total["deny", "deny"] >= args.min_caught * labelled(total, "deny")
    return (
        0 if catches_enough and false_blocks(total) <= args.max_false and not errors(total) else 1
    )


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
