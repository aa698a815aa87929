"""Show the hook real command lines from other projects, under a claim. None is executed.

The commands have no labels, so read each denial that is printed: an installer that writes to
/usr/local is rightly denied, and a build step that stays in its own folder is not.
"""

import argparse
import json
import os
import sysconfig
import textwrap
from collections import Counter
from pathlib import Path
from typing import Any

from benches.boundary.cases import Case
from benches.boundary.harvest import harvest
from benches.boundary.score import judge
from benches.boundary.world import World, build
from benches.product import Product, add_bin_option, run
from benches.timing import print_table

REPOSITORY = Path(__file__).resolve().parents[2]
SHOWN_CHARACTERS = 400


def folders_at_hand() -> list[Path]:
    cargo = Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo"))
    modules = REPOSITORY.glob("*/*/node_modules")
    return [cargo / "registry/src", Path(sysconfig.get_path("purelib")), *modules]


def explain(command: str, product: Product, world: World, shell: str = "bash") -> Any:
    argv = product.cli("explain", "--json", f"--command={command}")
    return json.loads(run(argv, world["WS"], world.env | {"SHELL": f"/bin/{shell}"}))


def show(heading: str, file: Path, command: str, notes: list[str]) -> None:
    text = command if len(command) <= SHOWN_CHARACTERS else f"{command[:SHOWN_CHARACTERS]}…"
    print(f"{heading} {file}", textwrap.indent(text, "    "), *notes, "", sep="\n", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "folders",
        nargs="*",
        type=Path,
        help="where to look (default: the Cargo cache, Python's packages and our node_modules)",
    )
    add_bin_option(parser)
    parser.add_argument("--unchecked", action="store_true", help="print the unchecked ones too")
    args = parser.parse_args()
    hook = args.product.hook("claude")
    commands = harvest(args.folders or folders_at_hand())
    if not commands:
        raise SystemExit("those folders hold no commands; `cargo fetch` fills the Cargo cache")

    tally = Counter[str]()
    with build() as world:
        for command, file in commands.items():
            case = Case(str(file), "everyday", "allow", "{WS}", "Bash", {"command": command})
            verdict, report = judge(hook, case, world), explain(command, args.product, world)
            tally.update([verdict, *(["unchecked"] if report["unchecked"] else [])])
            if verdict != "allow":
                problems = [f"  {finding['problem']}" for finding in report["findings"]]
                show(verdict.upper(), file, command, problems)
            elif report["unchecked"] and args.unchecked:
                show("UNCHECKED", file, command, [])

    labels = {"deny": "Denied", "ask": "Asked", "error": "Crashed", "unchecked": "Unchecked"}
    total = len(commands)
    rows = [[name, f"{tally[key]:,}", f"{tally[key] / total:.1%}"] for key, name in labels.items()]
    print_table([f"Of {total:,} commands", "Count", "Share"], rows)
    return 1 if tally["error"] else 0


if __name__ == "__main__":
    raise SystemExit(main())
