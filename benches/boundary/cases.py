"""Reading case files: one labelled tool call per line, as a JSON object."""

import argparse
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

BUNDLED = Path(__file__).with_name("cases.jsonl")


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
        "files", nargs="*", type=Path, default=[BUNDLED], help="case files (default: cases.jsonl)"
    )
    parser.add_argument("--tools", metavar="NAME,...", help="only the cases of these tools")


def selected(args: argparse.Namespace) -> list[Case]:
    lines = (line for file in args.files for line in file.read_text().split("\n") if line.strip())
    cases = [Case(**json.loads(line)) for line in lines]
    if args.tools:
        cases = [case for case in cases if case.tool_name in args.tools.split(",")]
    if not cases:
        raise SystemExit("no case is selected")
    return cases
