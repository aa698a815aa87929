"""`syntaur usage` gives the very tokens that the model reported."""

from collections import Counter

from rig import SLUG, Claude, Host, Shell, Subagent, Tool, World, Write
from rig.model import TOKEN_KINDS
from rig.steps import Json

LOOK = Shell("ls")


def tokens(row: Json) -> Counter[str]:
    return Counter({kind: row[kind] for kind in TOKEN_KINDS})


def test_the_totals_follow_a_session_through_subagents_and_a_resume(host: Host, world: World):
    world.syntaur("grab", SLUG)

    with host.session() as first:
        first.play(Write("a.txt"), LOOK)
    assert tokens(world.report("usage")) == first.model.spent

    with host.session(resume=first.id) as resumed:
        resumed.play(Subagent(LOOK, LOOK), LOOK)
        resumed.play(Subagent())

    report, spent = world.report("usage"), first.model.spent + resumed.model.spent
    assert tokens(report) == spent
    assert report["totalTokens"] == spent.total()
    assert [tokens(row) for row in report["sessions"]] == [spent]
    assert [tokens(row) for row in report["assignments"]] == [spent]


def test_a_summary_counts_and_neither_clear_nor_a_fork_counts_twice(host: Host, world: World):
    with host.session() as first:
        first.play(LOOK)
        first.clear()
        first.play(LOOK)
        first.compact()
    assert tokens(world.report("usage")) == first.model.spent

    with host.session(resume=first.id, fork=True) as fork:
        fork.play(LOOK)

    assert fork.id != first.id
    assert tokens(world.report("usage")) == first.model.spent + fork.model.spent


def test_a_crossed_budget_is_told_to_the_model_and_the_user(host: Host, world: World):
    world.trust({"budget": {"session": 1000}})

    with host.session() as session:
        session.play(LOOK, LOOK, LOOK, LOOK)

    assert session.window().count("budget/over") == 1
    assert len([notice for notice in session.notices if "its budget of 1000" in notice]) == 1


def test_entering_a_worktree_counts_nothing_twice(claude: Claude, world: World):
    claude.install()

    with claude.session() as session:
        session.play(LOOK)
        session.play(Tool("EnterWorktree", {"name": "try"}), LOOK)

    assert (world.repo / ".claude/worktrees/try").is_dir()
    assert tokens(world.report("usage")) == session.model.spent
