"""The adapter holds a real OpenCode to its assignment."""

import json
import shlex
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from rig import SLUG, Edit, Shell, Subagent, Tool, World, Write
from rig.checks import assert_denied, eventually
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
    world.syntaur("progress", "The invoices table is drawn")
    folder = world.repo / "src"
    first = opencode.run(Shell("syntaur sessions --json"), cwd=folder)

    [row] = json.loads(first.results[0].output)
    assert (row["sessionId"], row["status"], row["agent"]) == (first.id, "active", "opencode")
    assert world.stored_sessions() == {first.id: "stopped"}
    assert "The invoices table is drawn" in first.context
    for part in ("Working under Syntaur", "This checkout was set up for", "Design the schema"):
        assert part in first.context

    again = opencode.run(Shell("syntaur grab --json"), cwd=folder, resume=first.id)

    grabbed = again.results[0].json()
    assert (grabbed["sessionId"], grabbed["enforced"]) == (first.id, True)
    assert "The invoices table is drawn" in again.context


def test_a_warning_and_a_linters_failure_reach_the_model(
    opencode: OpenCode, world: World, ruff: list[str]
):
    world.trust({"on-edit": [{"paths": ["*.py"], "run": [*ruff, "{file}"]}]})

    warned, by_tool, by_shell = opencode.run(
        Write("calc.py", "print(eval(input()))\n"),
        Write("a.py", "import os\n"),
        Shell("echo 'import sys' > b.py"),
    ).results

    assert (world.repo / "calc.py").exists()
    assert "unsafe-eval" in warned.output
    assert "on-edit" not in warned.output
    assert "`os` imported but unused" in by_tool.output
    assert "`sys` imported but unused" in by_shell.output


def test_a_subagent_does_not_take_its_parents_answer(opencode: OpenCode, world: World):
    world.syntaur("ask", "Which database?")
    waiting, answered = world.repo / "waiting", world.repo / "answered"
    wait = Shell("touch waiting; until [ -e answered ]; do sleep 0.05; done")

    with ThreadPoolExecutor() as pool:
        running = pool.submit(opencode.run, Subagent(wait, Shell("ls")), Shell("ls"))
        eventually(waiting.exists)
        world.syntaur("answer", "MariaDB")
        answered.touch()
        run = running.result()

    heard = [sent for sent in run.requests if "was answered: MariaDB" in sent.text]
    assert not any(sent.is_subagent for sent in heard)
    assert run.requests[-1].text.count("was answered: MariaDB") == 1


def test_what_was_said_before_a_failed_call_comes_with_the_next(opencode: OpenCode, world: World):
    # A file where the folder should be makes the write fail.
    failed, later = opencode.run(Write("src/lib.txt/a.py", "eval(input())\n"), Shell("ls")).results

    assert "unsafe-eval" not in failed.output
    assert "unsafe-eval" in later.output


def test_a_permission_prompt_calls_the_user(opencode: OpenCode, world: World):
    world.syntaur("release")
    world.trust({"notify": [{"log": "~/events.log"}]})
    log = world.home / "events.log"

    # Unattended, the host turns its own prompt down and ends the run.
    opencode.run(Write(world.other_repo / "new.txt"), approve=False)

    eventually(lambda: log.exists() and log.read_text().endswith("\n"))
    assert json.loads(log.read_text())["event"] == "attention"
    assert not (world.other_repo / "new.txt").exists()


def test_the_hook_hears_of_compaction(opencode: OpenCode, world: World):
    run = opencode.run(Write("inside.txt"), compact=True)

    assert "Keep what is in no record yet" in run.context
    assert journal(world, run.id)[-3:] == ["PreCompact", "SessionStart", "SessionEnd"]


def test_the_store_is_open_and_the_hook_answers_after_a_call(opencode: OpenCode, world: World):
    record, good, bad = world.assignment / "assignment.md", "priority: medium", "priority: soon"

    result, _ = opencode.run(
        Edit(record, good, bad), Edit(record, bad, good), approve=False
    ).results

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
