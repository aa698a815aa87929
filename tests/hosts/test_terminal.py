"""Claude Code's commands that start another session. Stray writes aim inside the test's home."""

import re
from pathlib import Path

from rig import SLUG, Claude, Shell, World, Write
from rig.checks import assert_denied, stray
from rig.terminal import Terminal, terminal


def holder(world: World) -> str:
    return world.report("show", SLUG)["claim"]["sessionId"]


def assert_confined(window: Terminal, world: World, tree: Path, name: str) -> None:
    """The session in the window holds the claim, and is inside both the boundary and the fence."""
    outside = world.other_repo / "stray.txt"
    script, tool, _, session = window.play(
        stray(world),
        Write(outside),
        stray(world, tree / name),
        Shell("echo $CLAUDE_CODE_SESSION_ID"),
    )
    assert "Permission denied" in script.output
    assert_denied(tool, outside)
    assert not outside.exists()
    assert (tree / name).exists()
    assert session.output == holder(world)


def test_the_boundary_follows_a_branch_the_way_back_and_the_background(
    claude: Claude, world: World
):
    claude.install()
    # The session stays in the main checkout, so its folder gives it no boundary.
    tree = world.repo / ".syntaur/worktrees" / SLUG
    with terminal(claude) as window:
        window.play(Shell(f"syntaur grab {SLUG} --worktree"))
        original = holder(world)

        window.enter("/branch")
        window.wait_until(lambda screen: "Branched" in screen)
        assert_confined(window, world, tree, "branch.txt")
        assert holder(world) != original

        window.enter(f"/resume {original}")
        window.wait_until(lambda screen: "Branched" not in screen and holder(world) == original)
        assert_confined(window, world, tree, "original.txt")

        window.enter("/bg")
        window.wait_until(lambda screen: "claude attach" in screen)
        [job] = re.findall(r"claude attach (\w+)", window.screen())
        window.open("claude", "attach", job)
        assert_confined(window, world, tree, "background.txt")
        assert holder(world).startswith(job)
