"""Time every event of every host, in a session that holds a claim, as multiples of `cat`."""

import argparse
import json
from typing import Any

from benches.boundary.world import build
from benches.hook import PATCH, SESSION, SOURCE, Bench, as_claude_code, fill_journal, grab
from benches.product import add_bin_option
from benches.timing import Job, print_table, rounds

SHELL = {"command": "cargo test 2>&1 | tail -20 > test.log"}
# Each host's tools for a file and for the shell.
TOOLS: dict[str, tuple[tuple[str, dict[str, str]], str]] = {
    "claude": (("Write", {"file_path": "{WS}/src/new.rs", "content": SOURCE}), "Bash"),
    "codex": (("apply_patch", {"command": PATCH}), "Bash"),
    "opencode": (("write", {"filePath": "src/new.rs", "content": SOURCE}), "bash"),
    "cursor": (("Write", {"path": "src/new.rs", "contents": SOURCE}), "Shell"),
}
NOT_SENT = {
    "codex": ["PreCompact"],
    "opencode": ["Waiting for the user", "Stop"],
    "cursor": ["SubagentStart", "PreCompact", "Waiting for the user", "Stop"],
}


def events(host: str) -> dict[str, tuple[str, dict[str, Any]]]:
    """In an order in which each finds what it would in a real session."""
    (file_tool, file_input), shell_tool = TOOLS[host]
    file = {"tool_name": file_tool, "tool_input": file_input}
    shell = {"tool_name": shell_tool, "tool_input": SHELL, "tool_use_id": "call-1"}
    read = {"tool_name": "Read", "tool_input": {}}
    waiting = "PermissionRequest" if host == "codex" else "Notification"
    return {
        "SessionStart, with the brief": ("SessionStart", {"source": "resume"}),
        "PreToolUse, file": ("PreToolUse", file),
        "PostToolUse, file": ("PostToolUse", file),
        "PreToolUse, shell": ("PreToolUse", shell),
        "PostToolUse, shell": ("PostToolUse", shell),
        "PostToolUse, 200 KB read": ("PostToolUse", read | {"tool_response": SOURCE * 50}),
        "SubagentStart": ("SubagentStart", {}),
        "PreCompact": ("PreCompact", {}),
        "Waiting for the user": (waiting, {}),
        "Stop": ("Stop", {}),
        "SessionEnd, with a Progress entry": ("SessionEnd", {"reason": "other"}),
    }


def measure(host: str, args: argparse.Namespace) -> dict[str, str]:
    with build() as world:
        bench = Bench(world, args, as_claude_code(world))
        grab(bench)
        fill_journal(world)
        jobs: dict[str, Job] = {}
        for label, (event, fields) in events(host).items():
            if host == "cursor":
                event = event[0].lower() + event[1:]
                fields = fields | {"conversation_id": SESSION, "workspace_roots": ["{WS}"]}
            stdin = world.root / f"{len(jobs)}.json"
            stdin.write_text(json.dumps(bench.payload(event, **fields)))
            if label not in NOT_SENT.get(host, []):
                jobs[label] = Job(bench.product.hook(host), stdin)
        times = bench.measure(jobs["PreToolUse, file"].stdin, jobs)
        return {label: f"{times[label].over(times['cat']):.2f}x" for label in jobs}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_bin_option(parser)
    parser.add_argument("--runs", type=rounds, default=200, help="per event (default: 200)")
    args = parser.parse_args()
    columns = {host: measure(host, args) for host in TOOLS}
    labels = events("claude")
    rows = [[label, *(column.get(label, "") for column in columns.values())] for label in labels]
    print_table(["Event", *(f"`{host}`" for host in columns)], rows)


if __name__ == "__main__":
    main()
