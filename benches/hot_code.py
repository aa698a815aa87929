"""Write build/hot-code.ld, which puts the functions that a tool call runs side by side.

Most of the hook's own time goes to mapping its pages, so the fewer it touches the better. This
needs valgrind, nm, and a release hook that has its symbols (`-C strip=none`).
"""

import argparse
import json
import os
import re
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from benches.boundary.world import build
from benches.events import events
from benches.hook import CALLS, Bench, Call, grab, turn_on_every_guard
from benches.product import add_bin_option

SCRIPT = Path(__file__).parent.parent / "build/hot-code.ld"
# The parts of a mangled name that change from one build to the next.
UNSTABLE = re.compile(r"(?<=17h)[0-9a-f]{16}E.*|(?<=Cs)[0-9A-Za-z]+(?=_)|\.llvm\..*")
# The C library has a string function for each kind of processor, and valgrind shows only one.
PROCESSOR = re.compile(r"-(avx2?|evex|sse)\S*")
# Run at start-up, but not under valgrind or not by a name that it shows.
START_UP = [
    "*(.iplt) *crt1.o(.text*) *crtbegin*(.text*) *libm*.a:e_log.o(.text*)",
    "*libc.a:dl-lookup*(.text*) *libc.a:dl-object.o(.text*) *libc.a:dl-setup_hash.o(.text*)",
    "*libc.a:pthread_mutex_*lock.o(.text*) *libc.a:strcmp-[ae]v*(.text*)",
]
COMMANDS = [
    "ls -la src && cat README.md | grep -n Title",
    'cargo test 2>&1 | tail -n 40; npm run build > build.log || echo "failed: $?"',
    "mkdir -p src/new && cat > src/new/a.py <<'EOF'\nprint(1)\nEOF",
    "for f in src/*.rs; do wc -l $f; done; find . -name '*.md' | xargs grep -l TODO",
    "cp README.md docs/ && mv docs/guide.md docs/old.md && rm -f debug.log",
    "git diff --stat; git log --oneline -5; syntaur progress 'Half done'",
]
FILES = ["src/util.py", "src/auth/login.ts", "docs/guide.md", "package.json"]
EDIT = {"old_string": "name", "new_string": "title"}
EVERYDAY = [
    *(Call("", "Bash", {"command": command}) for command in COMMANDS),
    *(Call("", "Edit", {"file_path": f"{{WS}}/{file}"} | EDIT) for file in FILES),
]


def output_of(*argv: str) -> str:
    return subprocess.run(argv, capture_output=True, text=True, check=True).stdout


def members_of_libc() -> dict[str, str]:
    """The object file that holds each of the C library's functions."""
    listing = output_of("nm", "-A", output_of("cc", "-print-file-name=libc.a").strip())
    found = re.findall(r":(\S+\.o):\w+ [tTWi] (\S+)", listing)
    return {name: PROCESSOR.sub("-[ae]v*", member) for member, name in found}


def aliases_in(program: str) -> dict[str, list[str]]:
    """Functions with the same code are merged, and their section may have any of their names."""
    at: dict[str, list[str]] = defaultdict(list)
    for address, name in re.findall(r"^(\w+) [tT] (\S+)", output_of("nm", program), re.MULTILINE):
        at[address].append(name)
    return {name: names for names in at.values() for name in names}


def functions_run(bench: Bench, host: str, payload: object) -> set[str]:
    profile = bench.world.root / "callgrind.out"
    tool = ["valgrind", "--tool=callgrind", "--demangle=no", "--compress-strings=no"]
    subprocess.run(
        [*tool, f"--callgrind-out-file={profile}", *bench.product.hook(host)],
        input=json.dumps(payload).encode(),
        env=bench.env,
        cwd=bench.world["WS"],
        capture_output=True,
        check=True,
    )
    return set(re.findall(r"^fn=([^'\s]+)", profile.read_text(), re.MULTILINE))


def profile_calls(args: argparse.Namespace) -> Iterator[set[str]]:
    """The functions of each kind of call, the commonest kinds first."""
    with build() as world:
        process = {"CLAUDE_PID": str(os.getpid()), "CLAUDE_PROJECT_DIR": str(world["WS"])}
        bench = Bench(world, args, world.env | process)

        def run(calls: list[Call]) -> Iterator[set[str]]:
            for call in calls:
                fields = {"tool_name": call.tool, "tool_input": call.tool_input}
                yield functions_run(bench, call.host, bench.payload(call.event, **fields))

        yield from run(CALLS)
        grab(bench)
        yield from run(CALLS)
        for host in ("claude", "codex", "opencode"):
            for event, fields in events(host).values():
                if event.endswith("ToolUse"):
                    yield functions_run(bench, host, bench.payload(event, **fields))
        yield from run(EVERYDAY)
        turn_on_every_guard(bench)
        yield from run(CALLS)


def grouped(calls_of: dict[str, set[int]]) -> list[str]:
    """What the same calls run stays together, and what the commonest run comes first."""
    order = {
        section: (min(calls), -len(calls), sorted(calls), section)
        for section, calls in calls_of.items()
    }
    return sorted(order, key=order.__getitem__)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_bin_option(parser)
    args = parser.parse_args()
    libc, aliases = members_of_libc(), aliases_in(args.product.hook("claude")[0])
    exact: dict[str, set[int]] = defaultdict(set)
    similar: dict[str, set[int]] = defaultdict(set)
    for number, names in enumerate(profile_calls(args)):
        for name in {alias for seen in names for alias in aliases.get(seen, [seen])}:
            if name.startswith(("_ZN", "_R")) or name == "main":
                exact[f"*(.text*.{name})"].add(number)
                similar[f"*(.text*.{UNSTABLE.sub('*', name)})"].add(number)
            elif name in libc:
                exact[f"*libc.a:{libc[name]}(.text*)"].add(number)
    if not similar:
        raise SystemExit("this hook has no symbols")
    # Exact names hold for this checkout, lockfile and compiler. The patterns hold for other builds
    # too, but take in a generic function's other instances.
    sections = [*START_UP, *grouped(exact), *grouped(similar)]
    SCRIPT.write_text(
        "/* Generated by `python3 -m benches.hot_code`. A name that is gone is ignored. */\n"
        "SECTIONS {\n  .text.hot : {\n"
        + "".join(f"    {section}\n" for section in sections)
        + "  }\n} INSERT BEFORE .text;\n"
    )


if __name__ == "__main__":
    main()
