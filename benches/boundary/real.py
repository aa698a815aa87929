"""Count the unchecked and the denied among commands that agents issued. None is executed.

The file has a JSON object on each line, whose `command` writes `{ws}` for the workspace. A hash of
the command puts it in one of two halves: work from `seen`, and report `unseen`.
"""

import argparse
import hashlib
import json
import os
import re
from collections import Counter
from pathlib import Path

from benches.boundary.everyday import explain, show
from benches.boundary.world import World, build
from benches.product import add_bin_option
from benches.timing import print_table

HALVES = ["seen", "unseen"]
ENTERED = re.compile(r"""(?:\bcd|\bgit -C) +["']?([\w./@+-]+)""")


def half_of(command: str) -> str:
    return HALVES[hashlib.sha256(command.encode()).digest()[0] % 2]


def make_entered_folders(command: str, world: World) -> None:
    """A `cd` that fails would leave the rest of its command unread."""
    folder = world["WS"]
    for name in ENTERED.findall(command):
        folder = Path(os.path.realpath(folder / name))
        if folder.is_relative_to(world["WS"]) and not folder.exists():
            folder.mkdir(parents=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    add_bin_option(parser)
    parser.add_argument("--half", choices=HALVES, default="unseen")
    parser.add_argument("--shell", default="bash", help="the agent's shell (default: bash)")
    parser.add_argument("--list", action="store_true", help="print the commands that are counted")
    args = parser.parse_args()
    commands = [json.loads(line)["command"] for line in args.file.read_text().splitlines()]
    commands = [command for command in commands if half_of(command) == args.half]

    tally = Counter[str]()
    with build() as world:
        for text in commands:
            command = text.replace("{ws}", str(world["WS"]))
            make_entered_folders(command, world)
            report = explain(command, args.product, world, args.shell)
            problems = [f["problem"] for f in report["findings"] if f["verdict"] != "warn"]
            for label, holds in (("Unchecked", report["unchecked"]), ("Stopped", bool(problems))):
                tally[label] += holds
                if holds and args.list:
                    show(label.upper(), args.file, text, problems)

    total = len(commands)
    rows = [[label, f"{count:,}", f"{count / total:.1%}"] for label, count in tally.items()]
    print_table([f"Of {total:,} commands", "Count", "Share"], rows)
    return 0


if __name__ == "__main__":
    raise SystemExit(main())
