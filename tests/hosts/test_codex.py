"""What only Codex has: hook review, a sandbox by default, `codex exec` and code mode."""

import json
from pathlib import Path

import pytest

from rig import SLUG, Codex, Shell, Tool, World, Write
from rig.checks import assert_denied, assert_plugin_works
from rig.codex import patch

sandboxes = pytest.mark.parametrize(
    "settings", ["", 'default_permissions = ":workspace"\n'], ids=["default", "profile"]
)


def trust(codex: Codex) -> set[str]:
    return {hook["trustStatus"] for hook in codex.hooks()}


def contents(*folders: Path) -> dict[Path, bytes]:
    return {p: p.read_bytes() for folder in folders for p in folder.rglob("*") if p.is_file()}


def test_grab_warns_while_the_hooks_are_unreviewed(codex: Codex, world: World):
    assert "hook review" in world.syntaur("setup", "--yes", "--allow-store")
    world.create_work()
    assert trust(codex) == {"untrusted"}, "trust is the user's to give"

    text, report = codex.play(Shell(f"syntaur grab {SLUG}"), Shell(f"syntaur grab {SLUG} --json"))

    assert "Boundary NOT enforced" in text.output
    assert "hook review" in text.output
    assert report.json()["enforced"] is False


def test_trust_survives_an_unchanged_reinstall(codex: Codex, world: World):
    codex.install()
    # A run first, in case it leaves something in the plugin's folder.
    assert_plugin_works(codex)

    again = world.report("setup", "--yes", "--allow-store")

    assert [host["changes"] for host in again["hosts"] if host["host"] == "codex"] == [[]]
    assert not [step for step in again["nextSteps"] if "review" in step]
    assert trust(codex) == {"trusted"}
    assert_plugin_works(codex)


@sandboxes
def test_the_cli_works_in_the_sandbox_with_allow_store(codex: Codex, world: World, settings: str):
    codex.write_settings(settings)
    codex.install()

    with codex.session(approve=False) as session:
        grab, _, elsewhere = session.play(
            Shell(f"syntaur grab {SLUG} --json"),
            Shell("syntaur progress 'Drew the tables'"),
            # A path that the hook cannot work out, so that the sandbox is what stops the write.
            Shell("""perl -e 'open(F, ">", shift) or die $!' ../other-repo/file.txt"""),
        )
        assert world.sessions() == {session.id: "active"}

    assert grab.json()["enforced"] is True
    assert "Drew the tables" in (world.assignment / "assignment.md").read_text()
    assert "Read-only file system" in elsewhere.output


@sandboxes
def test_without_allow_store_the_error_names_the_fix(codex: Codex, world: World, settings: str):
    codex.write_settings(settings)
    world.syntaur("setup", "--yes")
    codex.accept_plugin()
    world.create_work()
    before = contents(world.mission, world.repo)

    [grab] = codex.play(Shell(f"syntaur grab {SLUG}"), approve=False)

    assert "exited with code 1" in grab.output
    assert "sandbox" in grab.output
    assert "--allow-store" in grab.output
    assert contents(world.mission, world.repo) == before


def test_a_worktree_is_left_to_the_users_terminal(codex: Codex, world: World):
    codex.install()
    watched = world.mission, world.store / "state/claims", world.repo.parent
    before = contents(*watched)

    [grab] = codex.play(Shell(f"syntaur grab {SLUG} --worktree"), approve=False)

    assert "exited with code 1" in grab.output
    assert "your own terminal" in grab.output
    assert contents(*watched) == before
    assert world.sessions() == {}

    [command] = [line for line in grab.output.splitlines() if "--worktree" in line]
    world.run("bash", "-c", command, cwd=world.home)
    assert len(world.run("git", "worktree", "list").splitlines()) == 2


def test_codex_exec_is_bounded(codex: Codex, world: World):
    codex.install()
    inside, mission = world.repo / "file.txt", world.mission / "mission.md"
    original = mission.read_text()

    *_, denied = codex.exec(Shell(f"syntaur grab {SLUG}"), Write(inside), Write(mission))

    assert inside.exists()
    assert mission.read_text() == original
    assert_denied(denied, mission, "it belongs to the user")
    assert list(world.stored_sessions().values()) == ["stopped"]


def test_code_mode_is_bounded(codex: Codex, world: World):
    codex.install()
    codex.args += ["-c", "model=gpt-6.3-astra"]
    world.syntaur("grab", SLUG)
    inside, mission = world.repo / "file.txt", world.mission / "mission.md"
    original = mission.read_text()

    def write_from_script(path: Path) -> Tool:
        add = json.dumps(patch(f"*** Add File: {path}", "+text"))
        return Tool("exec", f"text(await tools.apply_patch({add}))")

    _, denied = codex.play(write_from_script(inside), write_from_script(mission))

    assert inside.exists()
    assert mission.read_text() == original
    assert_denied(denied, mission, "it belongs to the user")
