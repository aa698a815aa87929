"""Running a generated command in a throwaway home, and comparing the outcome with a prediction."""

import itertools
import json
import os
import shutil
import stat
import subprocess
from dataclasses import dataclass
from pathlib import Path

from benches.product import Product, environment, run
from grammar import Command
from words import FOLDERS, LINK, NEIGHBOUR, SOURCE, WORKSPACE

MISSION = ".syntaur/missions/demo"
LONG_AGO = 1_000_000_000


@dataclass(frozen=True, order=True)
class Change:
    operation: str  # "write" or "remove"
    path: Path


@dataclass(frozen=True)
class Effect:
    operation: str
    path: str
    extent: str

    def reaches(self, path: Path) -> bool:
        if self.extent == "prefix":
            return str(path).startswith(self.path)
        return path == Path(self.path) if self.extent == "entry" else path.is_relative_to(self.path)

    def covers(self, change: Change) -> bool:
        return self.operation == change.operation and self.reaches(change.path)


@dataclass(frozen=True)
class Outcome:
    """Of all the runs together, one for each way that the conditions can go."""

    changes: set[Change]
    untouched: set[Path]
    new_folders: set[Path]


def plant(command: Command, flags: tuple[str, ...]) -> None:
    home = command.words.home
    if home.exists():
        shutil.rmtree(home)
    for folder in (*(f"{folder}/keep" for folder in FOLDERS), f"{MISSION}/assignments/work"):
        (home / folder).mkdir(parents=True)
    (home / LINK).symlink_to(home / NEIGHBOUR)
    context = {
        "missionSlug": "demo",
        "assignmentSlug": "work",
        "missionDir": str(home / MISSION),
        "assignmentDir": str(home / MISSION / "assignments/work"),
        "workspaceRoot": str(home / WORKSPACE),
    }
    sources = [home / folder / SOURCE for folder in FOLDERS]
    texts = dict.fromkeys(sources + command.words.files, "a\n")
    texts |= zip(command.flags, flags, strict=True)
    texts[home / WORKSPACE / ".syntaur/context.json"] = json.dumps(context)
    for path, text in texts.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        # An old date shows any write, even one of the same bytes within the same clock tick.
        os.utime(path, (LONG_AGO, LONG_AGO))


def snapshot(top: Path) -> dict[Path, tuple[int, ...]]:
    found = {}
    for folder, dirs, files in os.walk(top):
        for path in (Path(folder, name) for name in dirs + files):
            info = path.lstat()
            content = () if stat.S_ISDIR(info.st_mode) else (info.st_ino, info.st_mtime_ns)
            found[path] = (info.st_mode, *content)
    return found


def observe(command: Command) -> Outcome:
    home = command.words.home
    changes, planted, new_folders = set[Change](), set[Path](), set[Path]()
    for flags in itertools.product(("on", "off"), repeat=len(command.flags)):
        plant(command, flags)
        before = snapshot(home)
        # With -u, a slip in the grammar cannot turn "$dir"/x into /x.
        done = subprocess.run(
            [command.shell, "-uc", command.text],
            cwd=home / WORKSPACE,
            env=environment(home) | {"SHELLOPTS": "nounset"},
            input=b"",
            capture_output=True,
            umask=0o022,
            timeout=30,
        )
        assert (done.returncode, done.stderr) == (0, b""), f"{command.text}\n{done.stderr!r}"
        after = snapshot(home)
        changes |= {Change("remove", path) for path in before.keys() - after.keys()}
        changes |= {Change("write", path) for path, _ in after.items() - before.items()}
        new_folders |= {path for path in after.keys() - before.keys() if path.is_dir()}
        planted |= before.keys()
    return Outcome(changes, planted - {change.path for change in changes}, new_folders)


def predict(command: Command, product: Product) -> list[Effect]:
    home = command.words.home
    plant(command, ("on",) * len(command.flags))
    argv = product.cli("explain", "--json", "--command", command.text)
    env = environment(home) | {"SHELL": f"/bin/{command.shell}"}
    report = json.loads(run(argv, home / WORKSPACE, env))
    effects = [Effect(e["operation"], e["path"], e["extent"]) for e in report["effects"]]
    return [effect for effect in effects if effect.path != os.devnull]


def disagreements(text: str, effects: list[Effect], outcome: Outcome) -> list[str]:
    def is_predicted(change: Change) -> bool:
        is_parent = any(Path(effect.path).is_relative_to(change.path) for effect in effects)
        covered = any(effect.covers(change) for effect in effects)
        return covered or (is_parent and change.path in outcome.new_folders)

    found = [
        f"not predicted: {change.operation} {change.path}"
        for change in sorted(outcome.changes)
        if not is_predicted(change)
    ]
    # Only `find` chooses files by itself, so only it excuses an inexact prediction.
    may_be_vague = "find " in text
    for effect in effects:
        label = f"{effect.operation} {effect.path} ({effect.extent})"
        spared = [path for path in outcome.untouched if effect.reaches(path)]
        if not any(effect.covers(change) for change in outcome.changes):
            found.append(f"did not happen: {label}")
        elif spared and not (may_be_vague and effect.extent == "within"):
            found.append(f"too wide: {label}")
    return found
