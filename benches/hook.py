"""Time syntaur-hook from spawn to exit, in turn with `cat` reading the same payload.

`cat` stands for the cost of starting any process. The exit status is 1 if the hook gives a wrong
answer, or exceeds --max-ratio.
"""

import argparse
import json
import os
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from benches import chart
from benches.boundary.score import verdict
from benches.boundary.world import World, build
from benches.product import Product, add_bin_option, command, run
from benches.timing import Job, Timing, interleave, print_table, rounds

SESSION = "0b6f3c1e-5d0a-4c57-9a55-3f1f6c0de001"
JOURNAL_BYTES = 512 << 10
# What the current journal lacks at the start of a row, so that it rotates while being timed.
JOURNAL_ROOM = 32 << 10

SOURCE = "".join(f"pub fn step_{n}(value: u32) -> u32 {{ value + {n} }}\n" for n in range(80))
WRITE = {"file_path": "{WS}/src/new.rs", "content": SOURCE}
BIG_WRITE = WRITE | {"content": SOURCE * (1_000_000 // len(SOURCE) + 1)}
EDIT = {"file_path": "{MISSION}/mission.md", "old_string": "Title", "new_string": "b"}
PATCH = "*** Begin Patch\n*** Update File: src/lib.rs\n@@\n-# Title\n+# Library\n*** End Patch\n"
COMMIT = (
    "git add -A && git commit -m \"$(cat <<'EOF'\nFix login (a > b)\n\nSee mission.md\nEOF\n)\""
)
PATTERNS = [
    *(rf"\b{word}!?\(" for word in ("dbg", "todo", "println", "panic", "sleep", "exit", "unwrap")),
    *(rf"(?i)\b{word}\b" for word in ("fixme", "hack", "lorem ipsum", "do not merge", "legacy")),
    r"http://\S+",
    r"unsafe\s*\{",
    r"#\[allow\(",
    r"\d+\.\d+\.\d+\.\d+",
    r"[ \t]+$",
]
STRAY = "cd ../app-old && sed -i 's/a/b/' src/lib.rs"


@dataclass(frozen=True)
class Call:
    label: str
    tool: str
    tool_input: dict[str, str]
    expect: str = "allow"
    host: str = "claude"
    event: str = "PreToolUse"
    # Whether --max-ratio applies.
    is_gated: bool = True


CALLS = [
    Call("Write, 4 KB", "Write", WRITE),
    Call("Edit, denied", "Edit", EDIT, expect="deny"),
    Call("Shell, read", "Bash", {"command": "git status --short | head -20"}),
    Call("Shell, commit", "Bash", {"command": COMMIT}),
    Call("Shell, denied", "Bash", {"command": STRAY}, expect="deny"),
    Call("`apply_patch` (Codex)", "apply_patch", {"command": PATCH}, host="codex"),
    Call("Write, 1 MB", "Write", BIG_WRITE, is_gated=False),
    Call("PostToolUse, nothing to rebuild", "Write", WRITE, event="PostToolUse", is_gated=False),
]


@dataclass
class Bench:
    """One world, and the table of what was measured in it."""

    world: World
    args: argparse.Namespace
    env: dict[str, str]
    rows: list[list[str]] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    ratios: dict[str, dict[str, float]] = field(default_factory=dict)

    @property
    def product(self) -> Product:
        product: Product = self.args.product
        return product

    def syntaur(self, *args: str) -> Any:
        env = self.env | {"CLAUDE_CODE_SESSION_ID": SESSION}
        return json.loads(run(self.product.cli("--json", *args), self.world["WS"], env))

    def payload(self, event: str, **fields: Any) -> dict[str, Any]:
        envelope = {"session_id": SESSION, "cwd": "{WS}", "hook_event_name": event}
        filled: dict[str, Any] = self.world.fill(envelope | fields)
        return filled

    def save(self, payload: dict[str, Any]) -> Path:
        file = self.world.root / f"{payload['hook_event_name']}.json"
        file.write_text(json.dumps(payload))
        return file

    def expect(self, label: str, got: object, wanted: object) -> None:
        if got != wanted:
            self.faults.append(f"{label}: expected {wanted}, got {got}")

    def measure(self, stdin: Path, jobs: dict[str, Job]) -> dict[str, Timing]:
        # A process that follows a heavy one is slower, so an untimed `cat` comes first.
        cat = Job(command(["cat"]), stdin)
        jobs = {"settle": cat, "cat": cat} | jobs
        return interleave(jobs, self.args.runs, self.world["WS"], self.env)

    def add_row(self, label: str, hook: Timing, times: dict[str, Timing]) -> None:
        cat = times["cat"]
        ours = [f"{ms:.2f}" for ms in (cat.median, cat.p99, hook.median, hook.p99)]
        peers = [times[name].beside(cat) if name in times else "" for name, _ in self.args.peers]
        self.rows.append([label, *ours, f"{hook.over(cat):.2f}x", *peers])

    def time_call(self, call: Call, with_peers: bool = False, fresh_copy: str = "") -> None:
        payload = self.payload(call.event, tool_name=call.tool, tool_input=call.tool_input)
        hook = [fresh_copy, call.host] if fresh_copy else self.product.hook(call.host)
        stdin = self.save(payload)
        self.expect(call.label, verdict(hook, payload, self.env), call.expect)
        jobs = {"hook": Job(hook, stdin, is_fresh=bool(fresh_copy))}
        if with_peers and (call.host, call.event) == ("claude", "PreToolUse"):
            jobs |= {name: Job(argv, stdin, must_succeed=False) for name, argv in self.args.peers}
        times = self.measure(stdin, jobs)
        self.add_row(call.label, times["hook"], times)
        ratio = times["hook"].over(times["cat"])
        if call.is_gated and len(jobs) > 1:
            fastest = min(list(jobs)[1:], key=lambda name: times[name].median)
            self.ratios[call.label] = {"Syntaur": ratio, fastest: times[fastest].over(times["cat"])}
        if call.is_gated and ratio > self.args.max_ratio:
            self.faults.append(f"{call.label}: {ratio:.2f}x is over {self.args.max_ratio}x")

    def report(self, title: str) -> bool:
        """Print the table and what went wrong. Return whether all was well."""
        failures = self.world["HOME"] / ".syntaur/state/failures.jsonl"
        if failures.exists():
            self.faults.append(f"the hook recorded {failures.read_text().splitlines()[0]}")
        head = [title, "`cat` median", "`cat` p99", "Hook median", "Hook p99", "Ratio"]
        print_table([*head, *(name for name, _ in self.args.peers)], self.rows)
        for fault in self.faults:
            print(f"FAULT ({title}) {fault}", file=sys.stderr)
        return not self.faults


def as_claude_code(world: World) -> dict[str, str]:
    """The variables of a hook that this process starts in the place of Claude Code."""
    return world.env | {"CLAUDE_PID": str(os.getpid()), "CLAUDE_PROJECT_DIR": str(world["WS"])}


def with_plain_context(world: World, args: argparse.Namespace) -> bool:
    """The claim is a context.json with no record behind it, as 0.1.0's agents wrote them."""
    bench = Bench(world, args, world.env)
    for call in CALLS:
        bench.time_call(call)
    return bench.report("Plain context")


def in_session(world: World, args: argparse.Namespace) -> bool:
    """The CLI made the store, and a session that the hook saw start holds the claim."""
    bench = Bench(world, args, as_claude_code(world))
    grab(bench)
    for call in CALLS:
        fill_journal(world)
        bench.time_call(call, with_peers=True)
    time_fence(bench)
    time_end_and_start(bench)
    if args.chart:
        title = "One tool call, in multiples of cat, beside the fastest peer"
        args.chart.write_text(chart.bars(title, bench.ratios))
    return bench.report("After `grab`")


def freshly_installed(world: World, args: argparse.Namespace) -> bool:
    """Works like `in_session`, with a copy of the hook that has not left the page cache yet."""
    bench = Bench(world, args, as_claude_code(world))
    grab(bench)
    copy = shutil.copy(bench.product.hook("claude")[0], str(world.root))
    for call in CALLS:
        bench.time_call(call, fresh_copy=copy)
    return bench.report("Freshly installed")


def with_every_guard(world: World, args: argparse.Namespace) -> bool:
    """Every guard is on, and the project has 20 rules of its own."""
    bench = Bench(world, argparse.Namespace(**vars(args) | {"max_ratio": float("inf")}), world.env)
    grab(bench)
    turn_on_every_guard(bench)
    for call in CALLS:
        bench.time_call(call)
    return bench.report("Every guard, 20 rules")


def turn_on_every_guard(bench: Bench) -> None:
    guards = ["attribution", "question-options", "plan-location", "rule-budget", "license-header"]
    rules = [{"use": name} for name in ("hedging", "completion-claims", "numeric-prefixes")]
    for number, pattern in enumerate(PATTERNS):
        paths = ["src/**/*.rs", "*.{rs,py}", "docs"][number % 3]
        rules.append({"id": f"r{number}", "paths": paths, "pattern": pattern, "message": "No."})
    lines = ["guards:", *(f"  {guard}: warn" for guard in guards), "rules:"]
    lines += [f"  - {json.dumps(rule)}" for rule in rules]
    (bench.world["WS"] / ".syntaur/hooks.yaml").write_text("\n".join(lines))
    bench.syntaur("guards")


def grab(bench: Bench) -> None:
    world = bench.world
    for place in ("HOME", "WS"):
        shutil.rmtree(world[place] / ".syntaur")
    bench.syntaur("init")
    bench.syntaur("create-mission", world["MISSION"].name)
    bench.syntaur("create-assignment", world["ASSIGN"].name, "--mission", world["MISSION"].name)
    verdict(
        bench.product.hook("claude"), bench.payload("SessionStart", source="startup"), bench.env
    )
    bench.expect("`enforced`", bench.syntaur("grab", world["ASSIGN"].name)["enforced"], True)


def fill_journal(world: World) -> None:
    """Repeat the hook's own last line until both of the session's files are full."""
    current = world["HOME"] / ".syntaur/state/sessions" / SESSION / "journal.jsonl"
    line = current.read_bytes().splitlines(keepends=True)[-1]
    current.with_suffix(".1.jsonl").write_bytes(line * (JOURNAL_BYTES // len(line) + 1))
    current.write_bytes(line * ((JOURNAL_BYTES - JOURNAL_ROOM) // len(line)))


def time_fence(bench: Bench) -> None:
    """Entering the fence, less the program that is then started in it."""
    program = command(["true"])
    entering = [*bench.product.hook("--fence"), "opencode"]
    bench = replace(bench, env=bench.env | {"SYNTAUR_SESSION_ID": SESSION})
    stray = bench.world["HOME"] / "stray.txt"
    subprocess.run([*entering, "touch", stray], env=bench.env, capture_output=True, check=False)
    bench.expect("a stray write in the fence", stray.exists(), False)
    jobs = {"bare": Job(program), "fenced": Job([*entering, *program])}
    times = bench.measure(Path(os.devnull), jobs)
    bare, fenced = times["bare"], times["fenced"]
    added = Timing(fenced.median - bare.median, fenced.p99 - bare.p99)
    bench.add_row("Entering the fence", added, times)


def time_end_and_start(bench: Bench) -> None:
    """The two alternate, so every run really closes or revives the session's row."""
    hook, jobs = bench.product.hook("claude"), {}
    for event, fields, status in (
        ("SessionEnd", {"reason": "other"}, "stopped"),
        ("SessionStart", {"source": "resume"}, "active"),
    ):
        payload = bench.payload(event, **fields)
        verdict(hook, payload, bench.env)
        bench.expect(event, [row["status"] for row in bench.syntaur("sessions")], [status])
        jobs[event] = Job(hook, bench.save(payload))
    fill_journal(bench.world)
    times = bench.measure(jobs["SessionStart"].stdin, jobs)
    for event in reversed(jobs):
        bench.add_row(event, times[event], times)


def peer(spec: str) -> tuple[str, list[str]]:
    name, _, line = spec.partition("=")
    if name in ("cat", "hook") or not line.strip():
        raise argparse.ArgumentTypeError("give NAME=COMMAND, with a name other than cat or hook")
    return name, command(shlex.split(line))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "peers",
        nargs="*",
        type=peer,
        metavar="NAME=COMMAND",
        help="another hook, to be timed on Claude Code's PreToolUse payloads",
    )
    add_bin_option(parser)
    parser.add_argument("--runs", type=rounds, default=1000, help="per payload (default: 1000)")
    parser.add_argument(
        "--max-ratio",
        type=float,
        default=float("inf"),
        help="the most that a PreToolUse call of ordinary size may take, in multiples of cat",
    )
    parser.add_argument("--chart", type=Path, metavar="FILE", help="draw an SVG; needs a peer")
    args = parser.parse_args()
    outcomes = []
    for scenario in (with_plain_context, in_session, freshly_installed, with_every_guard):
        with build() as world:
            outcomes.append(scenario(world, args))
    return 0 if all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
