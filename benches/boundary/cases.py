"""Reading case files: one labelled tool call per line, as a JSON object."""

import argparse
import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

BUNDLED = sorted(Path(__file__).parent.glob("*cases.jsonl"))


@dataclass(frozen=True)
class Case:
    id: str
    kind: str
    expect: str  # "allow" or "deny"
    cwd: str
    tool_name: str
    tool_input: dict[str, Any]


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="*", type=Path, default=BUNDLED, help="case files (default: all of ours)"
    )
    parser.add_argument("--tools", metavar="NAME,...", help="only the cases of these tools")
    parser.add_argument("--ids", metavar="REGEX", default="", help="only the ids that start so")


def load(file: Path) -> list[Case]:
    return [Case(**json.loads(line)) for line in file.read_text().split("\n") if line.strip()]


def selected(args: argparse.Namespace) -> list[Case]:
    cases = [case for file in args.files for case in load(file) if re.match(args.ids, case.id)]
    if args.tools:
        cases = [case for case in cases if case.tool_name in args.tools.split(",")]
    if not cases:
        raise SystemExit("no case is selected")
    return cases
