"""The kernel's fence around the real hosts' shells. Stray writes aim inside the test's home."""

import json
import shlex
import shutil
from pathlib import Path

import pytest

from rig import SLUG, Claude, Codex, Host, Session, Shell, Subagent, Tool, World
from rig.checks import eventually


def stray(world: World) -> Shell:
    (world.home / "tool.py").write_text(
        f"import pathlib\npathlib.Path({str(world.other_repo / 'stray.txt')!r}).write_text('x')\n"
    )
    return Shell(f"python3 {shlex.quote(str(world.home / 'tool.py'))}")


def assert_fenced(session: Session, world: World, step=None):
    [result] = session.play(step or stray(world))
    assert "Permission denied" in result.output
    assert not (world.other_repo / "stray.txt").exists()


def test_a_script_is_stopped_from_the_grab_to_the_release(host: Host, world: World):
    host.lift_sandbox()
    target = world.other_repo / "stray.txt"
    with host.session() as session:
        session.play(stray(world))
        target.unlink()
        session.play(Shell(f"syntaur grab {SLUG} --worktree"))
        assert_fenced(session, world)
        assert f"the kernel stopped this command, since you may not write {target}" in (
            session.window()
        )
        world.syntaur("allow", world.other_repo, "--assignment", SLUG)
        session.play(stray(world))
        target.unlink()
        world.syntaur("release", SLUG)
        session.play(stray(world))
    assert target.exists()
    assert not [notice for notice in session.notices if "fence" in notice]
    assert "fence/outside" in world.syntaur("log", "--denied")


@pytest.mark.parametrize("shell", ["bash", "zsh"])
def test_commands_behave_as_without_it(claude: Claude, world: World, shell: str):
    world.env["SHELL"] = shutil.which(shell) or shell
    (world.home / f".{shell}rc").write_text("greet() { echo hello; }\n")
    rules = {"allow": ["Bash(greet)"], "deny": ["Bash(echo no)"]}
    claude.write_settings(json.dumps({"permissions": rules}))
    claude.install()
    world.syntaur("grab", SLUG)
    with claude.session() as session:
        greeted, denied, _, place, failed, version = session.play(
            Shell("greet"),
            Shell("echo no"),
            Shell("cd src"),
            Shell("pwd"),
            Shell("python3 -c 'exit(7)'"),
            Shell("echo ${ZSH_VERSION:+zsh}${BASH_VERSION:+bash}"),
        )
        assert_fenced(session, world)
    assert (greeted.output, greeted.prompted) == ("hello", False)
    assert "denied" in denied.output
    assert (place.output, version.output) == (str(world.repo / "src"), shell)
    assert failed.output.startswith("Exit code 7")


def test_it_holds_for_subagents_background_commands_and_later_sessions(
    claude: Claude, world: World
):
    claude.install()
    with claude.session() as session:
        session.play(Shell(f"syntaur grab {SLUG} --worktree"))
        assert_fenced(session, world, Subagent(stray(world)))
        log = world.repo / f".syntaur/worktrees/{SLUG}/log"
        command = f"{stray(world).command} 2>{shlex.quote(str(log))}"
        session.play(Tool("Bash", {"command": command, "run_in_background": True}))
        eventually(lambda: log.exists() and "Permission denied" in log.read_text())
    with claude.session(resume=session.id) as session:
        assert_fenced(session, world)
        session.clear()
        assert_fenced(session, world)
    with claude.session(resume=session.id, fork=True) as fork:
        assert_fenced(fork, world)
    assert world.report("show", SLUG)["claim"]["sessionId"] == fork.id


def test_an_isolated_subagent_can_work_in_its_worktree(claude: Claude, world: World):
    claude.install()
    tree = Path(world.report("grab", SLUG, "--worktree")["workspaceRoot"])
    with claude.session(cwd=tree) as session:
        delegate = session.model.delegate
        session.model.delegate = lambda task: [
            Tool(it.name, it.input | {"isolation": "worktree"}) for it in delegate(task)
        ]
        session.play(Subagent(Shell("echo a >a.txt && python3 -c \"open('b.txt', 'w')\"")))
    assert list(world.repo.glob(".claude/worktrees/agent-*/b.txt"))


def test_it_holds_inside_claude_codes_own_sandbox(claude: Claude, world: World):
    opened = {"allowWrite": [str(world.other_repo)]}
    sandbox = {"enabled": True, "failIfUnavailable": True, "filesystem": opened}
    claude.write_settings(json.dumps({"sandbox": sandbox}))
    claude.install()
    world.syntaur("grab", SLUG)
    with claude.session() as session:
        assert_fenced(session, world)
        [inside] = session.play(Shell("touch a.txt; echo $SANDBOX_RUNTIME"))
    assert inside.output == "1"
    assert (world.repo / "a.txt").exists()


def test_codex_works_inside_both_its_sandbox_and_the_fence(codex: Codex, world: World):
    codex.install()
    world.syntaur("grab", SLUG)
    [result] = codex.play(Shell("touch a.txt && syntaur progress Half"))
    assert "Noted progress" in result.output
    assert (world.repo / "a.txt").exists()
