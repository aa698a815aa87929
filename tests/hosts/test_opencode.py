"""The adapter holds a real OpenCode, of version 1 or 2, to its assignment."""

import json
import shlex
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from rig import SLUG, Edit, Shell, Subagent, Tool, World, Write
from rig.checks import assert_denied, eventually, stray
from rig.codex import patch
from rig.opencode import PATCHING_MODEL, OpenCode
from rig.steps import Json

# Version 2 does not ask about other folders unless it is told to.
ASKING_LIST = {"permissions": [{"action": "external_directory", "resource": "*", "effect": "ask"}]}
only_in_version_2 = pytest.mark.parametrize("opencode", [2], ids=["v2"], indirect=True)


@pytest.fixture(params=[1, 2], ids=["v1", "v2"])
def opencode(world: World, request: pytest.FixtureRequest) -> OpenCode:
    """With the adapter in the repository, and the assignment reserved there."""
    world.syntaur("init")
    world.create_work()
    world.syntaur("setup-adapter", "opencode", "--assignment", SLUG, "--allow-store")
    return OpenCode(world, request.param)


def journal(world: World, session: str) -> list[str]:
    lines = (world.store / "state/sessions" / session / "journal.jsonl").read_text().splitlines()
    return [json.loads(line)["event"] for line in lines]


def add_file(opencode: OpenCode, path: Path | str) -> Tool:
    name = "apply_patch" if opencode.version == 1 else "patch"
    return Tool(name, {"patchText": patch(f"*** Add File: {path}", "+text")})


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

    steps = [add_file(opencode, path) for path in (inside, outside)]
    _, denied = opencode.run(*steps, model_name=PATCHING_MODEL).results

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
    opencode.settings = {"permission": {"external_directory": "ask"}}

    # Unattended, the host turns its own prompt down and ends the run.
    opencode.run(Write(world.other_repo / "new.txt"), approve=False)

    eventually(lambda: log.exists() and log.read_text().endswith("\n"))
    assert json.loads(log.read_text())["event"] == "attention"
    assert not (world.other_repo / "new.txt").exists()


def test_the_hook_hears_of_compaction(opencode: OpenCode, world: World):
    run = opencode.run(Write("inside.txt"), compact=True)

    assert "Keep what is in no record yet" in run.context
    events = [event for event in journal(world, run.id) if event != "Usage"]
    assert events[-3:] == ["PreCompact", "SessionStart", "SessionEnd"]


@pytest.mark.parametrize(
    ("opencode", "settings"),
    [(1, {}), (2, {"permission": {"external_directory": {"*": "ask"}}}), (2, ASKING_LIST)],
    ids=["v1", "v2-table", "v2-list"],
    indirect=["opencode"],
)
def test_the_store_is_open_and_the_hook_answers_after_a_call(
    opencode: OpenCode, world: World, settings: Json
):
    (world.home / ".config/opencode/opencode.json").write_text(json.dumps(settings))
    world.syntaur("setup-adapter", "opencode", "--allow-store")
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


@only_in_version_2
def test_a_tilde_is_the_home(opencode: OpenCode, world: World):
    name, outside = "~/code/other-repo/new.txt", world.other_repo / "new.txt"
    moved = Tool("shell", {"command": "touch new.txt", "workdir": "~/code/other-repo"})

    results = opencode.run(Write(name), moved).results
    results += opencode.run(add_file(opencode, f" {name}"), model_name=PATCHING_MODEL).results

    assert not outside.exists()
    for result in results:
        assert_denied(result, outside)


@only_in_version_2
def test_a_script_of_calls_cannot_leave_the_boundary(opencode: OpenCode, world: World):
    world.syntaur("create-assignment", "Other", "--mission", "billing")
    theirs = Path(world.report("grab", "other", "--worktree")["workspaceRoot"])

    def script(function: str, folder: Path) -> Tool:
        arguments = json.dumps({"directory": str(folder)})
        return Tool("execute", {"code": f"return await tools.opencode.{function}({arguments})"})

    removed, left, _, denied = opencode.run(
        script("worktree_remove", theirs),
        script("session_move", world.other_repo),
        script("session_move", world.repo / "src"),
        Write("../../other-repo/new.txt"),
    ).results

    assert f"you may not remove {theirs}" in removed.output
    assert "would drop your boundary" in left.output
    assert_denied(denied, world.other_repo / "new.txt")


@only_in_version_2
def test_a_session_that_moves_into_its_worktree_keeps_the_boundary(
    opencode: OpenCode, world: World
):
    world.syntaur("release")
    worktree = world.repo / ".syntaur/worktrees" / SLUG
    move = f"return await tools.opencode.session_move({json.dumps({'directory': str(worktree)})})"

    _, moved, _, denied = opencode.run(
        Shell(f"syntaur grab {SLUG} --worktree"),
        Tool("execute", {"code": move}),
        Write("inside.txt"),
        Write(world.repo / "main.txt"),
    ).results

    assert (worktree / "inside.txt").exists(), moved.output
    assert_denied(denied, world.repo / "main.txt")


@only_in_version_2
def test_the_background_server_enforces_until_it_stops(opencode: OpenCode, world: World):
    outside = world.other_repo / "new.txt"

    with opencode.service():
        run = opencode.run(Write(outside))
        assert world.stored_sessions() == {run.id: "active"}

    assert_denied(run.results[0], outside)
    eventually(lambda: world.stored_sessions() == {run.id: "stopped"})


def test_each_messages_tokens_and_cost_reach_the_hook(opencode: OpenCode, world: World):
    log, recorder = world.home / "payloads", world.bin / "recorder"
    recorder.write_text(f'#!/bin/sh\nprintf "%s\\n" "$(cat)" >> {shlex.quote(str(log))}\n')
    recorder.chmod(0o755)
    (world.home / ".config/syntaur/adapters/hook-path").write_text(str(recorder))

    run = opencode.run(Subagent(Write("inside.txt")))

    payloads = [json.loads(line) for line in log.read_text().splitlines()]
    reports = [payload for payload in payloads if payload["hook_event_name"] == "Usage"]
    assert len(reports) == len({report["usage"].pop("id") for report in reports}) == 4
    counts = {"input": 300, "output": 50, "cacheRead": 400, "cacheWrite": 0}
    usage = {"model": "scripted", **counts, "cost": pytest.approx(0.00205)}
    envelope = {"hook_event_name": "Usage", "session_id": run.id, "cwd": str(world.repo)}
    assert reports == 4 * [envelope | {"usage": usage}]
    assert payloads[-1]["hook_event_name"] == "SessionEnd"


def test_doctor_asks_whether_the_adapter_loads(opencode: OpenCode, world: World):
    assert f"release {opencode.version}." in world.syntaur("doctor")

    env = world.env | {"OPENCODE_DISABLE_PROJECT_CONFIG": "1"}
    done = subprocess.run(
        ["syntaur", "doctor"], cwd=world.repo, env=env, capture_output=True, text=True, check=False
    )

    assert "does not load the adapter" in done.stdout
    assert done.returncode == 1


@pytest.mark.parametrize("shell", ["bash", "zsh"])
def test_the_fence_stops_a_script_and_changes_nothing_else(
    opencode: OpenCode, world: World, shell: str
):
    target = world.other_repo / "stray.txt"
    (world.repo / "Makefile").write_text("all:\n\t@touch built ../other-repo/stray.txt\n")
    for startup in (world.home / "it's mine", world.home / ".zshenv"):
        startup.write_text("STARTUP=$STARTUP+\n")
    world.env |= {"SHELL": f"/bin/{shell}", "BASH_ENV": str(world.home / "it's mine")}
    opencode.settings = {"permission": {"bash": {"*": "allow", "uname *": "deny"}}}
    probe = Shell('echo "$0 $# $STARTUP $BASH_ENV ${ZDOTDIR-none}"; echo err >&2; exit 3')

    built, delegated, probed, forbidden = opencode.run(
        Shell("make"), Subagent(Shell("make")), probe, Shell("uname -a")
    ).results

    assert (world.repo / "built").exists()
    assert not target.exists()
    for result in (built, delegated):
        assert "the kernel stopped this command" in result.output
        assert str(target) in result.output
    assert probed.output.startswith(f"/bin/{shell} 0 + {world.home}/it's mine none\nerr\n")
    assert opencode.version == 1 or "Exited with code 3" in probed.output
    assert "Linux" not in forbidden.output


def test_the_fence_comes_with_a_grab_and_over_ssh_too(opencode: OpenCode, world: World):
    world.syntaur("release")
    world.env["SSH_CLIENT"] = "192.0.2.1 50000 22"
    (world.repo / "Makefile").write_text("%:\n\t@touch ../other-repo/$@\n")

    *_, client = opencode.run(
        Shell("make before"),
        Shell(f"syntaur grab {SLUG}"),
        Shell("make after"),
        Shell("echo $SSH_CLIENT"),
    ).results

    assert (world.other_repo / "before").exists()
    assert not (world.other_repo / "after").exists()
    assert world.env["SSH_CLIENT"] in client.output


def grab_a_worktree(opencode: OpenCode, world: World) -> str:
    """Returns a session that stays in the main checkout, whose folder gives it no boundary."""
    world.syntaur("release", SLUG)
    return opencode.run(Shell(f"syntaur grab {SLUG} --worktree")).id


def assert_fork_is_confined(opencode: OpenCode, world: World, parent: str) -> str:
    inside = world.repo / ".syntaur/worktrees" / SLUG / "new.txt"
    outside = world.other_repo / "stray.txt"
    steps = [Write(outside), stray(world), stray(world, inside)]
    fork = opencode.run(*steps, resume=parent, fork=True)
    assert fork.id != parent
    assert_denied(fork.results[0], outside)
    assert "Permission denied" in fork.results[1].output
    assert (inside.exists(), outside.exists()) == (True, False)
    return fork.id


def test_a_fork_goes_on_with_the_claim_of_a_parent_that_has_ended(opencode: OpenCode, world: World):
    fork = assert_fork_is_confined(opencode, world, grab_a_worktree(opencode, world))
    assert world.report("show", SLUG)["claim"]["sessionId"] == fork


@only_in_version_2
def test_a_fork_is_bounded_and_leaves_a_live_parent_its_claim(opencode: OpenCode, world: World):
    with opencode.service():
        parent = grab_a_worktree(opencode, world)
        assert_fork_is_confined(opencode, world, parent)
        assert world.report("show", SLUG)["claim"]["sessionId"] == parent
