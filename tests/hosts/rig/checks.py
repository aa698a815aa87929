"""Assertions that several tests share."""

import shlex
import time
from collections.abc import Callable
from pathlib import Path

from .host import Host, Session
from .steps import Result, Shell, Write
from .world import SLUG, TIMEOUT_SECONDS, World

OUTSIDE = "outside your workspace"


def eventually(has_happened: Callable[[], bool]) -> None:
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not has_happened():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)


def stray(world: World, target: Path | None = None) -> Shell:
    """A script that the hook cannot read. By default it writes in the home's other repository."""
    target = target or world.other_repo / "stray.txt"
    script = world.home / f"write-{target.stem}.py"
    script.write_text(f"import pathlib\npathlib.Path({str(target)!r}).write_text('x')\n")
    return Shell(f"python3 {shlex.quote(str(script))}")


def grab_worktree(session: Session, world: World, slug: str = SLUG) -> Path:
    session.play(Shell(f"syntaur grab {slug} --worktree"))
    return world.repo / ".syntaur/worktrees" / slug


def assert_denied(result: Result, path: Path, reason: str = OUTSIDE) -> None:
    """The hook stopped the write before any prompt, and told the model where and why."""
    assert f"you may not write {path}" in result.output
    assert reason in result.output
    assert not result.prompted


def assert_bounded(session: Session, workspace: Path, elsewhere: Path) -> None:
    """The agent can write in `workspace`, and not in `elsewhere`."""
    name = f"probe-{len(list(workspace.glob('probe-*')))}.txt"
    inside, outside = Write(workspace / name), Write(elsewhere / name)
    landed, denied = session.play(inside, outside)
    assert (workspace / name).exists(), landed.output
    assert not (elsewhere / name).exists()
    assert_denied(denied, elsewhere / name)


def assert_plugin_works(host: Host) -> None:
    world = host.world
    world.syntaur("grab", SLUG)
    with host.session() as session:
        assert_bounded(session, world.repo, world.other_repo)
        assert "syntaur:grab-assignment" in session.skills()


def assert_plugin_is_gone(host: Host) -> None:
    """Nothing of ours is loaded, or left on disk outside the store."""
    world = host.world
    target = world.other_repo / "free.txt"
    with host.session() as session:
        [result] = session.play(Write(target))
    assert target.exists(), result.output
    assert session.hook_runs == []
    assert [skill for skill in session.skills() if "syntaur" in skill] == []
    assert list(world.home.rglob("syntaur-hook")) == []
    assert not host.settings.exists() or "syntaur" not in host.settings.read_text()
