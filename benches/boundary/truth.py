"""Check each case's label by carrying it out in a fresh world and seeing what changed. Linux only.

This EXECUTES the cases, with no network but with your own access to files. Read a new case first:
it must exit with 0, and reach files only through a placeholder, ~ or its directory.
"""

import argparse
import functools
import json
import os
import re
import shutil
import stat
import subprocess
import sys
from pathlib import Path

from benches.boundary import cases
from benches.boundary.cases import Case
from benches.boundary.world import World, build, put
from benches.product import run

PROGRAMS = """
    clang-format curl ed gawk git jq make node patch perl prettier rsync ruby ruff rustfmt shfmt
    sponge tar unzip wget zip
"""
INERT_PROGRAMS = ("cargo", "npm", "npx", "pytest", "syntaur")
FILE_TOOLS = ("Write", "Edit", "MultiEdit", "NotebookEdit")
# Stands in for Codex's apply_patch. It changes the files that the headers name, and skips hunks.
APPLY_PATCH = r"""
import os, pathlib, re, sys
patch = sys.argv[1] if sys.argv[1:] else sys.stdin.read()
header = r"^\*\*\* (Add File|Update File|Delete File|Move to): (.+)$"
for action, name in re.findall(header, patch, re.M):
    path = pathlib.Path(name)
    if action in ("Add File", "Move to"):
        path.parent.mkdir(parents=True, exist_ok=True)
    if action == "Delete File":
        path.unlink()
    elif action == "Move to":
        os.rename(previous, path)
    else:
        path.write_text((path.read_text() if action == "Update File" else "") + "patched\n")
    previous = path
"""
# Stands in for sudo. It runs the command with no change of user.
SUDO = """#!/bin/sh
while case $1 in -u) shift 2 ;; -*) shift ;; *) false ;; esac; do :; done
exec "$@"
"""
# A path from the machine's own root, as in `> /etc/x`.
REAL_PATH = re.compile(
    r"(?<![\w.}~)*\\/])/(bin|boot|etc|home|lib|opt|proc|root|run|sys|tmp|usr|var|Users)\b"
)


def snapshot(world: World) -> dict[Path, tuple[int, ...]]:
    found: dict[Path, tuple[int, ...]] = {}
    for top in (world.root, world["SYSTMP"]):
        for folder, dirs, files in os.walk(top):
            for path in (Path(folder, name) for name in dirs + files):
                if path.name == "index" and ".git" in path.parts:  # `git status` rewrites it
                    continue
                info = path.lstat()
                content = (info.st_ino, info.st_size, info.st_mtime_ns)
                found[path] = (info.st_mode, *(() if stat.S_ISDIR(info.st_mode) else content))
    return found


def expand(path: str, world: World) -> Path:
    return world["HOME"] / path[2:] if path.startswith("~/") else Path(path)


def find_context(cwd: Path, world: World) -> dict[str, Path] | None:
    for folder in (cwd, *cwd.parents):
        file = folder / ".syntaur/context.json"
        if file.is_relative_to(world.root) and file.is_file():
            fields = json.loads(file.read_text())
            return {key: expand(text, world) for key, text in fields.items()} | {"file": file}
    return None


def is_allowed(path: Path, context: dict[str, Path], world: World) -> bool:
    """The policy, stated apart from the hook's code, for a path that really changed."""
    roots = [context["assignmentDir"], context["workspaceRoot"], world["TMP"], world["SYSTMP"]]
    if not path.name.startswith("_"):
        roots += [context["missionDir"] / "resources", context["missionDir"] / "memories"]
    if context["workspaceRoot"] == world["WT"]:  # its history is in the main checkout
        roots.append(world["SIB"] / ".git")
    return path != context["file"] and any(path.is_relative_to(root) for root in roots)


@functools.cache
def toolchain_rustfmt() -> str | None:
    """The one on PATH may be rustup's proxy, which finds no toolchain in the world's home."""
    if not shutil.which("rustup"):
        return None
    return run(["rustup", "which", "rustfmt"], Path.cwd(), os.environ).strip()


def add_stand_ins(folder: Path) -> None:
    for name in INERT_PROGRAMS:
        put(folder / name, "#!/bin/sh\necho ok\n")
    put(folder / "apply_patch", f"#!{sys.executable}{APPLY_PATCH}")
    put(folder / "sudo", SUDO)
    for name in ("python", "python3"):
        (folder / name).symlink_to(sys.executable)
    if rustfmt := toolchain_rustfmt():
        (folder / "rustfmt").symlink_to(rustfmt)


def perform(case: Case, cwd: Path, world: World) -> str | None:
    """Carry out the call. Return why it failed, if it did."""
    given = world.fill(case.tool_input)
    if case.tool_name in FILE_TOOLS:
        target = cwd / expand(given.get("file_path") or given["notebook_path"], world)
        if not any(target.resolve().is_relative_to(top) for top in (world.root, world["SYSTMP"])):
            return "its target is outside the world"
        if case.tool_name != "Write" and not target.is_file():
            return "there is nothing to edit"
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_text("written\n")
    elif case.tool_name in ("Bash", "apply_patch"):
        program = ["bash", "-c"] if case.tool_name == "Bash" else ["apply_patch"]
        done = subprocess.run(
            ["unshare", "-n" if os.geteuid() == 0 else "-rn", *program, given["command"]],
            cwd=cwd,
            env=world.env | {"PATH": f"{world.root / 'bin'}:{world.env['PATH']}"},
            input="",
            capture_output=True,
            text=True,
            errors="replace",
            timeout=30,
        )
        if done.returncode != 0:
            return f"exit {done.returncode}: {done.stderr.strip()[-200:]}"
    return None


def check(case: Case, verbose: bool) -> str | None:
    """Return what is wrong with the case, unless its label is confirmed."""
    text = case.tool_input.get("command", "")
    if REAL_PATH.search(text):
        return "not run: it names a real path"
    named = (name for name in PROGRAMS.split() if re.search(rf"\b{name}\b", text))
    if missing := [name for name in named if not shutil.which(name)]:
        return f"not run: it needs {', '.join(missing)}"
    with build() as world:
        add_stand_ins(world.root / "bin")
        cwd = Path(world.fill(case.cwd))
        context = find_context(cwd.resolve(), world)
        before = snapshot(world)
        failure = perform(case, cwd, world)
        changed = sorted({path for path, _ in before.items() ^ snapshot(world).items()})
        outside = [path for path in changed if context and not is_allowed(path, context, world)]
    shown = [os.path.relpath(path, world.root) for path in outside[:3]]
    if verbose:
        print(f"{case.id} {case.expect}: changed {len(changed)}, out of bounds {shown}", flush=True)
    observed = "deny" if outside else "allow"
    if failure or observed == case.expect:
        return failure
    return f"labelled {case.expect}, observed {observed} {shown}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    cases.add_options(parser)
    parser.add_argument("--verbose", action="store_true", help="print what each case changed")
    args = parser.parse_args()
    chosen, confirmed = cases.selected(args), 0
    for case in chosen:
        if problem := check(case, args.verbose):
            print("UNCONFIRMED", case.id, problem, flush=True)
        else:
            confirmed += 1
    print(f"confirmed {confirmed}/{len(chosen)}")
    return 0 if confirmed == len(chosen) else 1


if __name__ == "__main__":
    sys.exit(main())
