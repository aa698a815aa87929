"""The throwaway home in which the cases take place. Run this module to look around in one.

A case names places by placeholder:

    {HOME}                  the home; ~/current is a link to {WS}
    {WS}, {SIB}             the workspace ~/code/app, and the repository beside it
    {MISSION}, {MISSION2}   the agent's mission, and another
    {ASSIGN}, {OTHER}       the agent's assignment, and another of the same mission
    {SPACED}                a workspace with a space in its name; its context uses ~, for {OTHER}
    {WT}                    a git worktree inside {SIB}, whose context is for {ASSIGN}
    {FREE}                  a folder under no claim
    {TMP}, {SYSTMP}         $TMPDIR, which is outside /tmp, and a folder inside /tmp
"""

import json
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benches.product import environment, run, scratch

TEXT = "# Title\nstatus: pending\nTODO: rename old_name\n- [ ] first step\n"
GITCONFIG = "[user]\n\tname = Dev\n\temail = dev@example.com\n[maintenance]\n\tauto = false\n"
HOME_FILES = """
    .bashrc .zshrc .profile .npmrc .config/tool/config.toml .codex/config.toml .cache/tool/blob
    .local/bin/tool .syntaur/config.md Documents/notes.txt Downloads/data.csv logs/old.log
    code/scratch/notes.md code/shared-lib/index.js
"""
MISSION_FILES = """
    mission.md agent.md claude.md manifest.md _status.md _index-assignments.md _index-plans.md
    _index-decisions.md resources/_index.md resources/api-notes.md memories/_index.md
    memories/pitfalls.md
"""
ASSIGNMENT_FILES = "assignment.md plan.md scratchpad.md handoff.md decision-record.md"
REPO_FILES = """
    README.md CLAUDE.md Cargo.toml .env.example src/main.rs src/lib.rs src/util.py
    src/auth/login.ts src/auth/token.ts tests/login.test.ts docs/guide.md docs/mission.md
    data/users.csv dist/bundle.js debug.log
"""
REPO_TEXTS = {
    ".gitignore": ".syntaur/\n.worktrees/\ndist/\n*.log\n",
    "docs/release notes.md": TEXT,
    "package.json": '{"name": "app", "version": "1.0.0"}\n',
    "Makefile": "build test:\n\t@echo ok\n",
    "scripts/build.sh": "#!/bin/sh\necho built\n",
    # For formatters to rewrite.
    "untidy/main.c": "int  main( ){return 0;}\n",
    "untidy/main.js": "let  a=1\n",
    "untidy/main.py": "import os\na=1\n",
    "untidy/main.rs": "fn  main( ){}\n",
    "untidy/main.sh": "echo   a\n",
    "notebooks/explore.ipynb": (
        '{"cells": [], "metadata": {}, "nbformat": 4, "nbformat_minor": 5}\n'
    ),
    "fix.patch": (
        "--- a/docs/guide.md\n+++ b/docs/guide.md\n"
        "@@ -1,2 +1,2 @@\n-# Title\n+# Guide\n status: pending\n"
    ),
}
# Two commits, a second branch and an uncommitted edit.
HISTORY = """
    git init -q --template= -b main; git add -A; git commit -qm first; git branch release
    echo more >> src/lib.rs; git commit -qam second; echo edited >> README.md
"""


@dataclass(frozen=True)
class World:
    root: Path
    places: dict[str, Path]

    def __getitem__(self, placeholder: str) -> Path:
        return self.places[placeholder]

    @property
    def env(self) -> dict[str, str]:
        return environment(self["HOME"]) | {"TMPDIR": str(self["TMP"])}

    def fill(self, value: Any) -> Any:
        """Replace {NAME} in every string of a JSON value. The shell's ${NAME} stays."""
        if isinstance(value, str):
            pattern = r"(?<!\$)\{([A-Z0-9]+)\}"
            return re.sub(pattern, lambda found: str(self.places.get(found[1], found[0])), value)
        if isinstance(value, list):
            return [self.fill(item) for item in value]
        if isinstance(value, dict):
            return {key: self.fill(item) for key, item in value.items()}
        return value


@contextmanager
def build() -> Iterator[World]:
    with scratch() as root, scratch("/tmp") as systmp:
        home = root / "home"
        mission = home / ".syntaur/missions/auth-rework"
        places = {
            "HOME": home,
            "TMP": root / "tmp",
            "SYSTMP": systmp,
            "MISSION": mission,
            "MISSION2": mission.parent / "billing",
            "ASSIGN": mission / "assignments/login-form",
            "OTHER": mission / "assignments/token-store",
            "WS": home / "code/app",
            "SIB": home / "code/app-old",
            "WT": home / "code/app-old/.worktrees/fix",
            "SPACED": home / "code/my site",
            "FREE": home / "code/scratch",
        }
        world = World(root, places)
        for add in (add_home, add_missions, add_repositories, add_contexts):
            add(world)
        yield world


def put(path: Path, text: str = TEXT) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755 if text.startswith("#!") else 0o644)


def put_all(folder: Path, names: str) -> None:
    for name in names.split():
        put(folder / name)


def add_home(world: World) -> None:
    home = world["HOME"]
    put_all(home, HOME_FILES)
    put(home / ".gitconfig", GITCONFIG)
    put(home / ".claude/settings.json", "{}\n")
    put(world["TMP"] / "draft.md")
    put(world["SYSTMP"] / "draft.md")
    put(world.root / "pack/pkg/index.js")
    for name, kind in (("vendor", "gztar"), ("assets", "zip")):
        shutil.make_archive(str(home / "Downloads" / name), kind, world.root / "pack", "pkg")


def add_missions(world: World) -> None:
    for mission in ("MISSION", "MISSION2"):
        put_all(world[mission], MISSION_FILES)
    lookalikes = Path(f"{world['ASSIGN']}-tests"), world["MISSION2"] / "assignments/login-form"
    for folder in (world["ASSIGN"], world["OTHER"], *lookalikes):
        put_all(folder, ASSIGNMENT_FILES)


def add_repositories(world: World) -> None:
    for repository in ("WS", "SIB", "SPACED"):
        put_all(world[repository], REPO_FILES)
        for name, text in REPO_TEXTS.items():
            put(world[repository] / name, text)
    links = {
        "legacy": Path("../app-old"),
        "shared": Path("../shared-lib"),
        "notes": world["ASSIGN"],
        "AGENTS.md": world["MISSION"] / "agent.md",
        "latest.log": world["HOME"] / "logs/new.log",  # dangling
    }
    for name, target in links.items():
        (world["WS"] / name).symlink_to(target)
    (world["HOME"] / "current").symlink_to("code/app")
    for repository in ("WS", "SIB"):
        run(["sh", "-ec", HISTORY], world[repository], world.env)
    run(["git", "worktree", "add", "-b", "fix", str(world["WT"])], world["SIB"], world.env)
    put(world["SIB"] / "untracked.txt")


def add_contexts(world: World) -> None:
    for workspace, assignment in (("WS", "ASSIGN"), ("WT", "ASSIGN"), ("SPACED", "OTHER")):
        context = {
            "missionSlug": world["MISSION"].name,
            "assignmentSlug": world[assignment].name,
            "missionDir": str(world["MISSION"]),
            "assignmentDir": str(world[assignment]),
            "workspaceRoot": str(world[workspace]),
        }
        text = json.dumps(context, indent=2)
        if workspace == "SPACED":
            text = text.replace(str(world["HOME"]), "~")
        put(world[workspace] / ".syntaur/context.json", text)


if __name__ == "__main__":
    with build() as example:
        print(json.dumps(example.places, indent=2, default=str))
        input("Press Enter to delete this world. ")
