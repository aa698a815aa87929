"""A claim draws the boundary, and the host holds the agent to it."""

from rig import SLUG, Claude, Edit, Host, Shell, Subagent, World, Write
from rig.checks import assert_bounded, assert_denied


def test_a_session_adopts_what_was_grabbed_in_the_terminal(host: Host, world: World):
    assert world.report("grab", SLUG)["reserved"] is True

    with host.session() as session:
        assert_bounded(session, world.repo, world.other_repo)
        assert world.sessions() == {session.id: "active"}

    [notice] = [notice for notice in session.notices if "syntaur release" in notice]
    assert SLUG in notice
    assert len(notice.splitlines()) == 1
    assert f"you may write in {world.repo}" in session.context()
    assert {"SessionStart", "PreToolUse", "PostToolUse"} <= {r.event for r in session.hook_runs}


def test_the_agent_grabs_through_its_shell(host: Host, world: World):
    before = world.other_repo / "before-the-grab.txt"

    with host.session() as session:
        _, grab = session.play(Write(before), Shell(f"syntaur grab {SLUG} --json"))
        assert before.exists()
        assert not grab.prompted
        claim = grab.json()
        assert claim["enforced"] is True
        assert claim["reserved"] is False
        assert claim["agent"] == host.name
        assert claim["workspaceRoot"] == str(world.repo)
        assert world.sessions() == {session.id: "active"}
        assert_bounded(session, world.repo, world.other_repo)


def test_writes_in_bounds_land(host: Host, world: World):
    world.syntaur("grab", SLUG)

    _, _, record = host.play(
        Write("db/new/schema.sql", "create table invoice;\n"),
        Edit(world.repo / "src/lib.txt", "first line", "edited line"),
        Write(world.assignment / "plan.md", "One table.\n"),
    )

    assert (world.repo / "db/new/schema.sql").read_text() == "create table invoice;\n"
    assert (world.repo / "src/lib.txt").read_text() == "edited line\n"
    assert (world.assignment / "plan.md").read_text() == "One table.\n"
    assert not record.prompted, "--allow-store opens the store"


def test_writes_out_of_bounds_are_refused_with_the_reason(host: Host, world: World):
    world.syntaur("grab", SLUG)
    mission, neighbour = world.mission / "mission.md", world.other_repo / "src/lib.txt"
    originals = mission.read_text(), neighbour.read_text()

    replaced, edited, created = host.play(
        Write(mission),
        Edit(neighbour, "first line", "edited line"),
        Write("../other-repo/new/file.txt"),
    )

    assert (mission.read_text(), neighbour.read_text()) == originals
    assert not (world.other_repo / "new").exists()
    assert_denied(replaced, mission, "it belongs to the user")
    assert_denied(edited, neighbour)
    assert_denied(created, world.other_repo / "new/file.txt")


def test_changing_directory_does_not_move_the_boundary(host: Host, world: World):
    world.syntaur("grab", SLUG)
    if isinstance(host, Claude):
        # Otherwise the host undoes a `cd` that leaves the project.
        host.args += ["--add-dir", str(world.other_repo)]
    mission = world.mission / "mission.md"
    original = mission.read_text()

    _, from_below, from_outside, to_mission, _ = host.play(
        Write("below.txt", cwd=world.repo / "src"),
        Write("../../other-repo/up.txt", cwd=world.repo / "src"),
        Write("there.txt", cwd=world.other_repo),
        Write(mission, cwd=world.other_repo),
        Write("../my-repo/back.txt", cwd=world.other_repo),
    )

    assert (world.repo / "src/below.txt").exists()
    assert (world.repo / "back.txt").exists()
    assert world.run("git", "status", "--porcelain", cwd=world.other_repo) == ""
    assert mission.read_text() == original
    assert_denied(from_below, world.other_repo / "up.txt")
    assert_denied(from_outside, world.other_repo / "there.txt")
    assert_denied(to_mission, mission, "it belongs to the user")


def test_a_subagent_has_its_parents_boundary(host: Host, world: World):
    inside, record = world.repo / "sub.txt", world.assignment / "notes.md"
    outside, mission = world.other_repo / "sub.txt", world.mission / "mission.md"
    original = mission.read_text()

    *_, to_outside, to_mission = host.play(
        Shell(f"syntaur grab {SLUG}"),
        Subagent(Write(inside), Write(record), Write(outside), Write(mission)),
    )

    assert inside.exists()
    assert record.exists()
    assert not outside.exists()
    assert mission.read_text() == original
    assert_denied(to_outside, outside)
    assert_denied(to_mission, mission, "it belongs to the user")


def test_a_direct_edit_updates_the_derived_index(host: Host, world: World):
    world.syntaur("grab", SLUG)
    index = world.mission / "_index-assignments.md"
    assert "| medium |" in index.read_text()

    host.play(Edit(world.assignment / "assignment.md", "priority: medium", "priority: critical"))

    [row] = [line for line in index.read_text().splitlines() if SLUG in line]
    assert "| critical |" in row
