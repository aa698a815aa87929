"""The boundary holds for shell commands, and text that only mentions a path is no write."""

import shlex

from rig import SLUG, Claude, Codex, Host, Shell, World, Write
from rig.checks import assert_denied


def test_a_redirect_out_of_bounds_is_refused_with_the_reason(host: Host, world: World):
    world.syntaur("grab", SLUG)
    # The host's own permissions open the store, so only the hook stands in the way here.
    mission = world.mission / "mission.md"
    original = mission.read_text()

    _, to_neighbour, to_mission = host.play(
        Shell("echo inside > inside.txt"),
        Shell("echo outside > ../other-repo/outside.txt"),
        Shell(f"cat >> {shlex.quote(str(mission))} <<'EOF'\nOne more goal.\nEOF"),
    )

    assert (world.repo / "inside.txt").read_text() == "inside\n"
    assert not (world.other_repo / "outside.txt").exists()
    assert mission.read_text() == original
    assert_denied(to_neighbour, world.other_repo / "outside.txt")
    assert_denied(to_mission, mission, "it belongs to the user")


def test_a_commit_message_may_mention_the_mission(host: Host, world: World):
    world.syntaur("grab", SLUG)
    if isinstance(host, Codex):
        # Its sandbox keeps .git read-only unless the user opens it.
        roots = f'["{world.repo / ".git"}"]'
        host.args += ["-c", f"sandbox_workspace_write.writable_roots={roots}"]
    mission = world.mission / "mission.md"
    original = mission.read_text()
    message = f"Follow mission.md\n\nDon't run `echo done > '{mission}'`: it is the user's."

    with host.session() as session:
        [commit] = session.play(
            Shell(f"git commit --allow-empty -m \"$(cat <<'EOF'\n{message}\nEOF\n)\"")
        )

    assert world.run("git", "log", "-1", "--format=%B").strip() == message, commit.output
    assert "PreToolUse" in {run.event for run in session.hook_runs}
    assert mission.read_text() == original


def test_widening_the_boundary_is_left_to_the_user(host: Host, world: World):
    world.syntaur("grab", SLUG)
    command, target = "syntaur allow ../other-repo", world.other_repo / "file.txt"

    asked, denied = host.play(Shell(command), Write(target), approve=False)

    if isinstance(host, Claude):
        assert asked.prompted
    else:
        # A hook cannot make Codex ask, so the agent is given the command to pass on.
        assert "syntaur allow" in asked.output
        assert "terminal" in asked.output
    assert "other-repo" not in world.syntaur("allow", "--list")
    assert_denied(denied, target)

    world.syntaur("allow", "../other-repo")
    host.play(Write(target))
    assert target.exists()


def test_claude_asks_although_syntaur_commands_are_permitted(claude: Claude, world: World):
    claude.install()
    claude.args += ["--allowedTools", "Bash(syntaur:*)"]
    target = world.other_repo / "file.txt"

    grab, allow, _ = claude.play(
        Shell(f"syntaur grab {SLUG}"), Shell("syntaur allow ../other-repo"), Write(target)
    )

    assert not grab.prompted
    assert allow.prompted
    assert target.exists(), "the user agreed"
