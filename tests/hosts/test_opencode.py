"""The adapter holds a real OpenCode to its assignment."""

import json
import shlex
from pathlib import Path

import pytest

from rig import SLUG, Edit, Shell, Subagent, Tool, World, Write
from rig.checks import assert_denied
from rig.codex import patch
from rig.opencode import PATCHING_MODEL, OpenCode


@pytest.fixture
def opencode(world: World) -> OpenCode:
    """With the adapter in the repository, and the assignment reserved there."""
    world.syntaur("init")
    world.create_work()
    world.syntaur("setup-adapter", "opencode", "--assignment", SLUG, "--allow-store")
    return OpenCode(world)


def journal(world: World, session: str) -> list[str]:
    lines = (world.store / "state/sessions" / session / "journal.jsonl").read_text().splitlines()
    return [json.loads(line)["event"] for line in lines]


def add_file(path: Path) -> Tool:
    return Tool("apply_patch", {"patchText": patch(f"*** Add File: {path}", "+text")})


def test_a_write_or_an_edit_out_of_bounds_is_refused(opencode: OpenCode, world: World):
    outside, existing = world.other_repo / "new.txt", world.other_repo / "src/lib.txt"

    _, written, edited, delegated = opencode.run(
        Write("inside.txt"),
        Write(outside),
        Edit(existing, "first line", "changed"),
        Subagent(Write(outside)),
    ).results

    assert (world.repo / "inside.txt").exists()
    assert not outside.exists()
    assert existing.read_text() == "first line\n"
    for result, path in [(written, outside), (edited, existing), (delegated, outside)]:
        assert_denied(result, path)
    assert len(list((world.store / "state/sessions").iterdir())) == 1, "a subagent shares its id"


def test_a_patch_out_of_bounds_is_refused(opencode: OpenCode, world: World):
    inside, outside = world.repo / "new.txt", world.other_repo / "new.txt"

    _, denied = opencode.run(add_file(inside), add_file(outside), model_name=PATCHING_MODEL).results

    assert inside.exists()
    assert not outside.exists()
    assert_denied(denied, outside)


def test_a_shell_command_out_of_bounds_is_refused(opencode: OpenCode, world: World):
    outside = world.other_repo / "new.txt"

    _, denied = opencode.run(
        Shell("echo text > new.txt"), Shell(f"echo text > {shlex.quote(str(outside))}")
    ).results

    assert (world.repo / "new.txt").exists()
    assert not outside.exists()
    assert_denied(denied, outside)


def test_a_session_is_briefed_tracked_and_resumed(opencode: OpenCode, world: World):
    folder = world.repo / "src"
    first = opencode.run(Shell("syntaur sessions --json"), cwd=folder)

    [row] = json.loads(first.results[0].output)
    assert (row["sessionId"], row["status"], row["agent"]) == (first.id, "active", "opencode")
    assert world.stored_sessions() == {first.id: "stopped"}
    for part in ("Working under Syntaur", "This checkout was set up for", "Design the schema"):
        assert part in first.context

    again = opencode.run(Shell("syntaur grab --json"), cwd=folder, resume=first.id)

    grabbed = again.results[0].json()
    assert (grabbed["sessionId"], grabbed["enforced"]) == (first.id, True)
    assert "Design the schema" in again.context


def test_the_hook_hears_of_compaction(opencode: OpenCode, world: World):
    run = opencode.run(Write("inside.txt"), compact=True)

    assert journal(world, run.id)[-3:] == ["PreCompact", "SessionStart", "SessionEnd"]


def test_the_store_is_open_and_the_hook_answers_after_a_call(opencode: OpenCode, world: World):
    edit = Edit(world.assignment / "assignment.md", "priority: medium", "priority: soon")

    [result] = opencode.run(edit, approve=False).results

    assert "`priority` is `soon`" in result.output


def test_a_committed_adapter_guards_a_worktree(opencode: OpenCode, world: World):
    world.run("git", "add", ".")
    world.run("git", "commit", "-m", "Add the adapter")
    worktree = Path(world.report("grab", SLUG, "--worktree")["workspaceRoot"])

    [denied] = opencode.run(Write(world.repo / "main.txt"), cwd=worktree).results

    assert_denied(denied, world.repo / "main.txt")


def test_a_missing_hook_is_reported_and_blocks_nothing(opencode: OpenCode, world: World):
    (world.home / ".config/syntaur/adapters/hook-path").unlink()
    world.env["PATH"] = f"{world.bin}:/usr/bin:/bin"

    run = opencode.run(Write("inside.txt"))

    assert (world.repo / "inside.txt").exists()
    assert "boundary NOT enforced" in run.context


def test_nothing_is_loaded_after_removal(opencode: OpenCode, world: World):
    world.syntaur("setup-adapter", "--remove")
    assert world.run("git", "status", "--porcelain", "--ignored") == ""

    run = opencode.run(Write(world.other_repo / "free.txt"))

    assert (world.other_repo / "free.txt").exists()
    assert "Syntaur" not in run.context
