"""Session rows and claims follow the life of the host."""

from rig import SLUG, Claude, Codex, Host, Shell, World, Write
from rig.checks import assert_bounded, assert_denied, grab_worktree
from rig.codex import CodexSession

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


def test_a_fork_stays_inside_when_it_is_compacted_forked_and_cleared(host: Host, world: World):
    host.lift_sandbox()
    with host.session() as holder:
        tree = grab_worktree(holder, world)
        with host.session(resume=holder.id, fork=True) as fork:
            assert_bounded(fork, tree, world.repo)
            fork.compact()
            assert_bounded(fork, tree, world.repo)
            with host.session(resume=fork.id, fork=True) as second:
                assert_bounded(second, tree, world.repo)
            fork.clear()
            assert_bounded(fork, tree, world.repo)
        assert world.report("show", SLUG)["claim"]["sessionId"] == holder.id


def test_a_fork_gets_the_claim_of_its_own_parent(host: Host, world: World):
    host.lift_sandbox()
    world.syntaur("create-assignment", "Docs", "--mission", "billing")
    with host.session() as first:
        theirs = grab_worktree(first, world)
        with host.session(resume=first.id, fork=True) as parent:
            own = grab_worktree(parent, world, "docs")
        with host.session(resume=parent.id, fork=True) as fork:
            assert_bounded(fork, own, world.repo)
            [denied] = fork.play(Write(theirs / "stray.txt"))
            assert_denied(denied, theirs / "stray.txt", f"in the worktree of billing/{SLUG}")
    assert world.report("show", "docs")["claim"]["sessionId"] == fork.id


def test_a_clear_after_a_side_conversation_stays_inside(codex: Codex, world: World):
    codex.lift_sandbox()
    codex.install()
    with codex.session() as session:
        assert isinstance(session, CodexSession)
        tree = grab_worktree(session, world)
        session.fork_unsaved()
        assert_bounded(session, tree, world.repo)
        session.clear()
        assert_bounded(session, tree, world.repo)
