"""On a volume that ignores case, every rule does. Commands are judged, and none is run."""

import json
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import pytest

from benches.boundary.world import put
from benches.product import Product, environment, run, scratch

ASSIGNMENTS = ".syntaur/missions/demo/assignments"


def must(*argv: str | Path) -> str:
    return subprocess.run(argv, check=True, capture_output=True, text=True).stdout.strip()


@pytest.fixture(scope="module")
def home() -> Iterator[Path]:
    """A home on exFAT, in an image file of its own. Mounting that takes root."""
    with scratch() as root, ExitStack() as undo:
        image, volume = root / "image", root / "volume"
        volume.mkdir()
        must("truncate", "--size=64M", image)
        must("mkfs.exfat", image)
        device = must("losetup", "--find", "--show", image)
        undo.callback(must, "losetup", "--detach", device)
        must("mount.exfat-fuse", device, volume)
        undo.callback(must, "umount", volume)
        yield furnished(volume / "Home")


def furnished(home: Path) -> Path:
    context = {
        "missionSlug": "demo",
        "assignmentSlug": "work",
        "missionDir": str((home / ASSIGNMENTS).parent),
        "assignmentDir": str(home / ASSIGNMENTS / "work"),
        "workspaceRoot": str(home / "Café"),
    }
    put(home / "Café/.syntaur/context.json", json.dumps(context))
    for name in ("work/plan.md", "other/plan.md", "../manifest.md", "../memories/a.md"):
        put(home / ASSIGNMENTS / name)
    put(home / ASSIGNMENTS / "work/handoff.md", "# Handoff\n\n## Handoff 1\n\nDone.\n")
    put(home / "blog/index.md")
    return home


@pytest.mark.parametrize(
    ("command", "rules"),
    [
        ("touch ~/CAFÉ/a ~/../home/café/new/b", []),
        ("cd ~/café && rm -rf build", []),
        (f"touch ~/{ASSIGNMENTS.upper()}/WORK/Plan.md ~/.Syntaur/missions/Demo/MEMORIES/b.md", []),
        ("touch ~/BLOG/a", ["outside"]),
        ("rm ~/CAFÉ/.SYNTAUR/Context.json", ["project-state"]),
        ("touch ~/.SYNTAUR/missions/DEMO/Manifest.MD", ["derived"]),
        (f"touch ~/{ASSIGNMENTS.upper()}/Other/plan.md", ["other-assignment"]),
        (f"echo > ~/{ASSIGNMENTS.upper()}/WORK/HANDOFF.md", ["append-only"]),
        ("rm -rf ~/.Syntaur", ["append-only", "store"]),
        ("rm -rf ~/../HOME", ["append-only", "home", "outside"]),
        ("rm -rf ~/../hOME/*", ["home", "outside", "project-state"]),
    ],
)
def test_a_rule_holds_for_every_spelling(
    command: str, rules: list[str], home: Path, product: Product
):
    argv = product.cli("explain", "--json", "--command", command)

    report = json.loads(run(argv, home / "CAFÉ", environment(home)))

    assert sorted({finding["rule"] for finding in report["findings"]}) == rules
