"""An agent keeps its place: the brief, answers, the plan, checkpoints and the record it leaves."""

import re

from rig import SLUG, Claude, Edit, Host, Shell, Subagent, Tool, World, Write
from rig.checks import assert_bounded

GRAB = Shell(f"syntaur grab {SLUG}")
LOOK = Shell("ls")
STEP = "Index the invoices by customer"


def plan_from_the_terminal(world: World) -> None:
    """No call's result has carried this, so only the brief can bring it to the model."""
    world.run("sh", "-c", f"echo '- [ ] {STEP}' | syntaur plan -")


def progress(world: World) -> list[str]:
    return [entry["text"] for entry in world.report("show", SLUG)["progress"]]


def test_a_whole_life_needs_no_prompt_beyond_the_edit(host: Host, world: World):
    world.syntaur("criteria", "add", "Has an index", "--assignment", SLUG)
    code = world.repo / "src/lib.txt"

    # Codex is in its default sandbox throughout.
    grab, plan, _, *rest = host.play(
        GRAB,
        Shell(f"syntaur plan - --status approved <<'EOF'\n- [ ] {STEP}\nEOF"),
        Edit(code, "first line", "indexed"),
        Shell("syntaur criteria tick 1"),
        Shell("syntaur handoff --summary 'The index is in.'"),
        Shell("syntaur complete"),
    )

    assert "Has an index" in grab.output
    assert not any(result.prompted for result in [grab, plan, *rest])
    assert STEP in (world.assignment / "plan.md").read_text()
    assert code.read_text() == "indexed\n"
    assert "The index is in." in (world.assignment / "handoff.md").read_text()
    assert world.report("show", SLUG)["status"] == "completed"
    assert not (world.repo / ".syntaur/context.json").exists()
    assert not [text for text in progress(world) if "work open" in text]
    world.syntaur("rebuild", "--check")


def test_a_session_leaves_a_note_and_is_briefed_on_resuming(host: Host, world: World):
    with host.session() as first:
        first.play(GRAB, Write("by-tool.txt"), Shell("echo text > by-shell.txt"))
    [note] = [text for text in progress(world) if "ended with the work open" in text]
    for part in (first.id, "`by-tool.txt`", "`by-shell.txt`"):
        assert part in note
    plan_from_the_terminal(world)

    with host.session(resume=first.id) as resumed:
        resumed.play()

    assert resumed.window().count(STEP) == 1


def test_the_brief_comes_back_after_clear(host: Host, world: World):
    with host.session() as session:
        session.play(GRAB)
        plan_from_the_terminal(world)
        session.clear()
        assert_bounded(session, world.repo, world.other_repo)

    assert session.window().count(STEP) == 1


def test_the_brief_comes_back_after_compaction(host: Host, world: World):
    with host.session() as session:
        session.play(GRAB)
        plan_from_the_terminal(world)
        session.compact()
        to_summarise = session.window()
        session.play()

    assert STEP not in to_summarise
    assert session.window().count(STEP) == 1
    # Codex's PreCompact has no way to address the summariser.
    assert ("Keep what is in no record yet" in to_summarise) == isinstance(host, Claude)


def test_nothing_is_injected_without_a_claim(host: Host):
    with host.session() as session:
        session.play(LOOK, Subagent(LOOK))

    assert not [sent for sent in session.model.requests if "Syntaur:" in sent.text]
    assert "Design the schema" not in session.window()


def test_a_subagent_gets_the_boundary_and_an_answer_reaches_its_parent_once(
    host: Host, world: World
):
    with host.session() as session:
        session.play(GRAB, Shell("syntaur ask 'Which database?'"))
        plan_from_the_terminal(world)
        world.syntaur("answer", "Use MariaDB")
        session.play(Subagent(LOOK), LOOK, LOOK)

    first, *_, last = [sent.text for sent in session.model.requests if sent.is_subagent]
    assert f"you may write in {world.repo}" in first
    assert STEP not in last
    assert "MariaDB" not in last
    assert session.window().count("was answered: Use MariaDB") == 1


def test_the_approved_plan_is_saved(claude: Claude, world: World):
    claude.install()
    world.syntaur("grab", SLUG)
    plan_from_the_terminal(world)
    claude.args += ["--permission-mode", "plan"]

    with claude.session() as session:
        session.play()
        [draft] = set(
            re.findall(rf"{re.escape(str(claude.config_dir))}/plans/\S+\.md", session.window())
        )
        _, left = session.play(Write(draft, "- [ ] Add a ledger\n"), Tool("ExitPlanMode", {}))

    saved = (world.assignment / "plan.md").read_text()
    assert left.prompted
    assert saved.index("Add a ledger") < saved.index(STEP)
    assert "the approved plan is saved" in session.window()
    assert [text for text in progress(world) if "plan was approved" in text]


def test_a_checkpoint_reminder_comes_after_enough_calls_or_output(host: Host, world: World):
    world.trust({"guards": {"checkpoint": {"calls": 3, "bytes": 3000}}})
    world.syntaur("grab", SLUG)

    with host.session() as session:

        def reminders_after(*steps: Shell) -> int:
            session.play(*steps)
            return session.window().count("checkpoint/unsaved")

        assert reminders_after(LOOK, LOOK) == 0
        assert reminders_after(LOOK) == 1
        assert reminders_after(LOOK, Shell("syntaur progress Saved"), LOOK, LOOK) == 1
        assert reminders_after(Shell("syntaur progress Again"), Shell("seq 1000")) == 2
        assert reminders_after(Shell("seq 1000; false")) == 3
