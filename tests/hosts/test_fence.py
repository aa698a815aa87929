"""The kernel's fence around the real hosts' shells. Stray writes aim inside the test's home."""

import json
import shlex
import shutil
from pathlib import Path

import pytest

from rig import SLUG, Claude, Codex, Host, Session, Shell, Subagent, Tool, World
from rig.checks import eventually, grab_worktree, stray
from rig.codex import CodexSession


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
        grab_worktree(session, world)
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


def test_a_shell_does_not_start_over_while_it_is_off(host: Host, world: World):
    world.syntaur("grab", SLUG)
    probe = Shell('echo "<${SYNTAUR_FENCE_SESSION:+again}>"')
    with host.session() as session:
        [on] = session.play(probe)
        world.configure_user({"guards": {"fence": "off"}})
        [off] = session.play(probe)
    assert "<again>" in on.output
    assert "<>" in off.output


def test_it_holds_for_subagents_background_commands_and_later_sessions(
    claude: Claude, world: World
):
    claude.install()
    with claude.session() as session:
        log = grab_worktree(session, world) / "log"
        assert_fenced(session, world, Subagent(stray(world)))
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


def test_a_background_commands_refusal_is_explained_when_its_output_is_read(
    claude: Claude, world: World
):
    claude.install()
    world.syntaur("grab", SLUG)
    # The command outlives the turn, so that the notice of its end starts no other.
    command = f"{stray(world).command}; until [ -e done ]; do sleep 0.1; done"
    with claude.session() as session:
        [started] = session.play(Tool("Bash", {"command": command, "run_in_background": True}))
        output = Path(started.output.partition("written to: ")[2].partition(". You")[0])
        eventually(lambda: output.exists() and "Permission denied" in output.read_text())
        session.play(Tool("Read", {"file_path": str(output)}))
        target = world.other_repo / "stray.txt"
        assert f"stopped this command, since you may not write {target}" in session.window()
        (world.repo / "done").touch()
    assert "fence/outside" in world.syntaur("log", "--denied")


def test_it_holds_for_codexs_subagents_and_later_sessions(codex: Codex, world: World):
    codex.use_login_shell("zsh")
    codex.lift_sandbox()
    codex.install()
    with codex.session() as session:
        assert isinstance(session, CodexSession)
        grab_worktree(session, world)
        assert_fenced(session, world, Subagent(stray(world)))
        session.clear()
        assert_fenced(session, world)
        parent = session.id
        session.fork_unsaved()
        assert_fenced(session, world)
        assert world.report("show", SLUG)["claim"]["sessionId"] == parent
    with codex.session(resume=parent, fork=True) as fork:
        assert_fenced(fork, world)
    assert world.report("show", SLUG)["claim"]["sessionId"] == fork.id


@pytest.mark.parametrize("fork", [False, True], ids=["resumed", "forked"])
def test_it_holds_for_a_session_that_was_cleared(host: Host, world: World, fork: bool):
    host.lift_sandbox()
    with host.session() as session:
        grab_worktree(session, world)
        cleared = session.id
        session.clear()
        assert_fenced(session, world)
    with host.session(resume=cleared, fork=fork) as later:
        assert_fenced(later, world)
    assert world.report("show", SLUG)["claim"]["sessionId"] == later.id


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


@pytest.mark.parametrize("shell", ["bash", "zsh"])
def test_it_holds_inside_claude_codes_own_sandbox(claude: Claude, world: World, shell: str):
    world.env["SHELL"] = shutil.which(shell) or shell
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
    [result] = codex.play(
        Shell('touch a.txt && syntaur progress Half; echo "<${SYNTAUR_FENCE_SESSION:+inside}>"')
    )
    assert "<inside>" in result.output
    assert "Noted progress" in result.output
    assert (world.repo / "a.txt").exists()


@pytest.mark.parametrize("folder", ["", "it's zsh"], ids=["home", "ZDOTDIR"])
def test_codexs_zsh_enters_it_with_the_users_own_files(codex: Codex, world: World, folder: str):
    codex.use_login_shell("zsh")
    codex.lift_sandbox()
    codex.install()
    world.syntaur("grab", SLUG)
    own = world.home / folder
    own.mkdir(exist_ok=True)
    # This comes after `setup`, which therefore cannot have recorded it.
    world.env |= {"ZDOTDIR": str(own)} if folder else {}
    (own / ".zshenv").write_text("READ=env\n")
    (own / ".zprofile").write_text("export PROFILE=profile\n")
    (own / ".zshrc").write_text("export RC=rc\n")
    (codex.config_dir / "rules").mkdir()
    (codex.config_dir / "rules/own.rules").write_text(
        'prefix_rule(pattern=["touch", "no"], decision="forbidden")\n'
        'prefix_rule(pattern=["touch", "ask"], decision="prompt")\n'
    )
    with codex.session() as session:
        probe, forbidden, asked = session.play(
            Shell('echo "<${ZSH_VERSION:+zsh} $READ $PROFILE $RC ${ZDOTDIR-none}>"; exit 7'),
            Shell("touch no"),
            Shell("touch ask"),
        )
        assert_fenced(session, world)
        alone = {"cmd": f"echo $READ; {stray(world).command}", "login": False}
        assert_fenced(session, world, Tool("exec_command", alone | {"yield_time_ms": 30_000}))
    assert f"<zsh env profile rc {own if folder else 'none'}>" in probe.output
    assert "exited with code 7" in probe.output
    assert "rejected" in forbidden.output
    assert asked.prompted
    assert [(world.repo / name).exists() for name in ("no", "ask")] == [False, True]
    assert not [notice for notice in session.notices if "fence" in notice]


def test_codexs_zsh_keeps_its_folder_where_the_hook_does_not_run(codex: Codex, world: World):
    codex.use_login_shell("zsh")
    world.env["ZDOTDIR"] = str(world.home / "zsh")
    (world.home / "zsh").mkdir()
    (world.home / "zsh/.zshenv").write_text("READ=env\n")
    world.syntaur("setup", "--yes")
    [probe] = codex.play(Shell('echo "<$READ $ZDOTDIR>"'))
    assert f"<env {world.home}/zsh>" in probe.output


def test_a_zdotdir_that_is_not_exported_hides_nothing(codex: Codex, world: World):
    codex.use_login_shell("zsh")
    (world.home / ".zshenv").write_text("ZDOTDIR=~/zsh\ngreet() { echo hello; }\n")
    codex.install()
    world.syntaur("grab", SLUG)
    [probe] = codex.play(Shell('echo "<$(greet) $ZDOTDIR>"'))
    assert f"<hello {world.home}/zsh>" in probe.output


@pytest.mark.parametrize("login_shell", ["sh", "bash"])
def test_the_user_is_told_once_of_a_shell_that_cannot_enter_it(
    codex: Codex, world: World, login_shell: str
):
    codex.use_login_shell(login_shell)
    codex.lift_sandbox()
    codex.install()
    world.syntaur("grab", SLUG)
    in_sh = Tool("exec_command", {"cmd": stray(world).command, "shell": "sh", "login": False})
    with codex.session() as session:
        session.play(Shell("true"), in_sh, in_sh)
    assert (world.other_repo / "stray.txt").exists()
    assert len([notice for notice in session.notices if "no fence" in notice]) == 1


def test_a_bash_env_of_the_users_is_kept_and_they_are_told_of_its_price(codex: Codex, world: World):
    codex.use_login_shell("bash")
    codex.lift_sandbox()
    (world.home / "mine.bash").write_text("READ=mine\n")
    world.env["BASH_ENV"] = str(world.home / "mine.bash")
    codex.install()
    world.syntaur("grab", SLUG)
    with codex.session() as session:
        probe, _ = session.play(Shell('echo "<$READ>"'), stray(world))
    assert "<mine>" in probe.output
    assert len([notice for notice in session.notices if "no fence" in notice]) == 1
