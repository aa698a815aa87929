"""The hook only ever takes away: what the host would ask about or refuse, it still does."""

import shlex

import pytest

from rig import SLUG, Claude, Host, Shell, World, Write


@pytest.mark.parametrize("claimed", [True, False], ids=["claimed", "unclaimed"])
def test_no_permission_prompt_is_skipped(bare_host: Host, world: World, claimed: bool):
    host = bare_host
    world.syntaur("init")
    world.create_work()
    # The boundary allows all of these. Codex asks about the store alone, and sandboxes commands.
    record, by_shell = world.assignment / "notes.md", world.assignment / "by-shell.md"
    steps = [Write(record), Write("code.txt"), Shell(f"touch {shlex.quote(str(by_shell))}")]
    without_plugin = [result.prompted for result in host.play(*steps, approve=False)]
    assert without_plugin == ([True] * 3 if isinstance(host, Claude) else [True, False, False])

    world.syntaur("setup", "--yes")
    host.accept_plugin()
    if claimed:
        world.syntaur("grab", SLUG)
    with host.session(approve=False) as session:
        results = session.play(*steps)

    assert [run.event for run in session.hook_runs].count("PreToolUse") == len(steps)
    assert [result.prompted for result in results] == without_plugin
    assert not record.exists()
    assert not by_shell.exists()


def test_allow_store_opens_nothing_but_the_store(host: Host, world: World):
    record, elsewhere = world.assignment / "notes.md", world.other_repo / "file.txt"
    by_shell = world.other_repo / "by-shell.txt"

    to_store, to_elsewhere, _ = host.play(
        Write(record),
        Write(elsewhere),
        Shell(f"syntaur --version && touch {shlex.quote(str(by_shell))}"),
        approve=False,
    )

    assert not to_store.prompted
    assert record.exists()
    assert to_elsewhere.prompted
    assert not elsewhere.exists()
    assert not by_shell.exists()
