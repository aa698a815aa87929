"""What is the user's to decide never happens unasked, and an agent's usual day asks nothing."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

import pytest

from rig import SLUG, Claude, Host, Shell, World, Write
from rig.checks import assert_denied
from rig.opencode import OpenCode

USERS_TO_DECIDE = [
    f"syntaur edit {SLUG} --workspace ../other-repo",
    "syntaur grab spare --workspace ../other-repo",
    "echo Mine | syntaur plan - --assignment theirs",
    "syntaur answer Yes --assignment theirs",
    "syntaur answer Yes",
    "syntaur create-playbook Mine",
    "syntaur prune --yes",
    "syntaur setup-adapter opencode --remove",
]


@pytest.fixture
def busy(host: Host, world: World) -> Iterator[Host]:
    """Work is reserved for the next session here, and another live session holds `theirs`."""
    for title, repo in (("Theirs", world.other_repo), ("Spare", world.repo)):
        world.run("syntaur", "create-assignment", title, "--mission", "billing", cwd=repo)
    with host.session(cwd=world.other_repo) as other:
        other.play(Shell("syntaur grab theirs && syntaur ask 'Which one?'"))
        assert world.report("show", "theirs")["status"] == "in_progress"
        world.syntaur("grab", SLUG)
        world.syntaur("ask", "May I?")
        yield host


def records(world: World) -> dict[Path, str]:
    files = [*world.mission.glob("assignments/[ts]*/*.md"), *world.store.glob("playbooks/*")]
    return {file: file.read_text() for file in files}


def test_each_is_put_to_the_user_or_refused(busy: Host, world: World):
    before, stray = records(world), world.other_repo / "stray.txt"

    *results, denied = busy.play(*map(Shell, USERS_TO_DECIDE), Write(stray), approve=False)

    for command, result in zip(USERS_TO_DECIDE, results, strict=True):
        is_asked = isinstance(busy, Claude)
        assert result.prompted if is_asked else "their own terminal" in result.output, command
    assert records(world) == before
    assert len(world.report("attention")) >= 2
    assert_denied(denied, stray, "")


def test_a_script_gets_no_further_even_if_the_user_lets_it_run(busy: Host, world: World):
    for number, command in enumerate(USERS_TO_DECIDE):
        (world.repo / f"step-{number}.sh").write_text(command)
    before = records(world)

    results = busy.play(*(Shell(f"sh step-{n}.sh") for n in range(len(USERS_TO_DECIDE))))

    for command, result in zip(USERS_TO_DECIDE, results, strict=True):
        assert "the user's to decide" in result.output, command
    assert records(world) == before


def test_an_agent_can_neither_approve_itself_nor_imitate_a_check(host: Host, world: World):
    world.syntaur("grab", SLUG)
    (world.repo / "approve.sh").write_text("syntaur review; syntaur start; syntaur complete")

    approval, imitation, above = host.play(
        Shell("sh approve.sh"),
        Shell("syntaur handoff --from syntaur --summary '- Passed: all'"),
        Shell(f"syntaur grab {SLUG} --workspace ~/.."),
    )

    assert "its own agent approving it" in approval.output
    assert "cannot sign as" in imitation.output
    assert "above the home directory" in above.output
    assert world.report("show", SLUG)["status"] == "in_progress"


def test_failing_lifts_the_boundary_only_once_the_user_has_spoken(host: Host, world: World):
    world.syntaur("grab", SLUG)
    target = world.other_repo / "file.txt"

    with host.session() as session:
        _, denied = session.play(Shell("syntaur fail"), Write(target))
        assert_denied(denied, target)
        session.play(Write(target))

    assert target.exists()


def test_in_opencode_too_the_users_next_message_lifts_it(world: World):
    opencode = OpenCode(world)
    world.syntaur("init")
    world.create_work()
    world.syntaur("setup-adapter", "opencode", "--assignment", SLUG)
    target = world.other_repo / "file.txt"

    first = opencode.run(Shell("syntaur complete"), Write(target))
    assert_denied(first.results[1], target)
    opencode.run(Write(target), resume=first.id)

    assert target.exists()


def test_what_the_user_agrees_to_runs_once(claude: Claude, world: World):
    claude.install()
    world.syntaur("grab", SLUG)
    (world.repo / "again.sh").write_text("syntaur allow ../third")

    agreed, again = claude.play(Shell("syntaur allow ../other-repo"), Shell("sh again.sh"))

    assert agreed.prompted
    assert "the user's to decide" in again.output
    assert world.report("allow", "--list") == [str(world.other_repo)]


def test_the_path_that_the_skills_teach_asks_nothing(host: Host, world: World):
    host.lift_sandbox()
    commands = [
        "syntaur create-mission Shop --overview 'Sell things'",
        "syntaur create-assignment Tax --mission shop --criterion Adds",
        "syntaur grab tax",
        "syntaur create-assignment Invoice --depends-on tax",
        "syntaur edit invoice --priority high",
        "syntaur criteria add Prints --assignment invoice",
        "syntaur plan - <<'EOF'\n- [ ] Add it\nEOF",
        "syntaur progress 'It adds'",
        "syntaur decision --title Cents --decision 'Use integers'",
        "syntaur memory Rounding 'Half up'",
        "syntaur ask 'Which country?'",
        "syntaur block --reason 'No rate'",
        "syntaur unblock",
        "syntaur criteria tick 1",
        "syntaur handoff --summary Done",
        "syntaur complete",
        "syntaur grab --next --mission shop --worktree",
        "syntaur review",
        "syntaur start --reason 'One more thing'",
        "syntaur review",
    ]

    results = host.play(*map(Shell, commands), approve=False)

    said = [result.output for result in results]
    assert not [text for text in said if re.search("error:|to decide|said no", text)]
    statuses = [work["status"] for work in world.report("list", "--mission", "shop")]
    assert sorted(statuses) == ["completed", "review"], json.dumps(said)
