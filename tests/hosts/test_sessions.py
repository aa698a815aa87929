"""Session rows and claims follow the life of the host."""

from rig import SLUG, Claude, Host, Shell, World
from rig.checks import assert_bounded

GRAB = Shell(f"syntaur grab {SLUG}")


def test_the_row_stops_with_the_session_and_a_resume_revives_it(host: Host, world: World):
    with host.session() as first:
        first.play(GRAB)
        assert world.sessions() == {first.id: "active"}
    assert world.stored_sessions() == {first.id: "stopped"}

    with host.session(resume=first.id) as resumed:
        assert_bounded(resumed, world.repo, world.other_repo)
        assert world.sessions() == {first.id: "active"}
    assert world.stored_sessions() == {first.id: "stopped"}


def test_a_session_without_a_claim_gets_no_row(host: Host, world: World):
    with host.session() as session:
        session.play(Shell("syntaur list"))
        assert session.hook_runs
        assert world.sessions() == {}


def test_a_killed_host_does_not_stay_active(host: Host, world: World):
    with host.session() as killed:
        killed.play(GRAB)
        killed.kill()
    assert world.stored_sessions() == {killed.id: "active"}, "SessionEnd must not have run"

    assert world.sessions() == {killed.id: "stopped"}

    with host.session() as successor:
        assert_bounded(successor, world.repo, world.other_repo)
        assert world.sessions() == {killed.id: "stopped", successor.id: "active"}


def test_clear_moves_the_claim_to_the_new_session(claude: Claude, world: World):
    claude.install()

    # Started away from the workspace, so that adopting the folder's claim cannot explain it.
    with claude.session(cwd=world.other_repo) as session:
        session.play(Shell(f"syntaur grab {SLUG} --workspace ../my-repo"))
        old_id = session.id
        session.clear()
        assert_bounded(session, world.repo, world.other_repo)

        assert session.id != old_id
        assert world.sessions() == {old_id: "stopped", session.id: "active"}
