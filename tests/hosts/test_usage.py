"""`syntaur usage` gives the very tokens that the model reported, at the cost that others give."""

import json
import shutil
import time
from collections import Counter

import pytest

from rig import SLUG, Claude, Codex, Host, Shell, Subagent, Tool, World, Write
from rig.checks import eventually
from rig.claude import MessagesModel
from rig.codex import ResponsesModel
from rig.host import NODE_MODULES
from rig.model import TOKEN_KINDS, Model
from rig.opencode import OpenCode
from rig.steps import Json, Meanwhile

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
        # Tokens are counted from the transcript, which a host may write only after a moment.
        session.play(LOOK, LOOK, Meanwhile(lambda: time.sleep(0.5)), LOOK, LOOK)

    assert session.window().count("budget/over") == 1
    assert len([notice for notice in session.notices if "its budget of 1000" in notice]) == 1


def test_entering_a_worktree_counts_nothing_twice(claude: Claude, world: World):
    claude.install()

    with claude.session() as session:
        session.play(LOOK)
        session.play(Tool("EnterWorktree", {"name": "try"}), LOOK)

    assert (world.repo / ".claude/worktrees/try").is_dir()
    assert tokens(world.report("usage")) == session.model.spent


class HourCacheModel(MessagesModel):
    """Half of what it writes to the cache goes to the one that lasts an hour."""

    def respond(self, request: Json) -> list[Json]:
        events = super().respond(request)
        usage = events[0]["message"]["usage"]
        written = usage["cache_creation_input_tokens"]
        usage["cache_creation"] = {
            "ephemeral_1h_input_tokens": written // 2,
            "ephemeral_5m_input_tokens": written - written // 2,
        }
        return events


class CachingClaude(Claude):
    model_type = HourCacheModel


class LongPromptModel(ResponsesModel):
    def spend(self) -> tuple[int, int, int, int]:
        fresh, output, cache_read, cache_write = super().spend()
        return fresh, output, cache_read + 300_000, cache_write


class LongPromptCodex(Codex):
    model_type = LongPromptModel


def ccusage(world: World, host: str) -> Json:
    node = shutil.which("node")
    assert node, "node is not on PATH"
    program = NODE_MODULES / "ccusage/src/cli.js"
    return json.loads(world.run(node, program, host, "daily", "--offline", "--json"))["totals"]


def wait_for_transcript(world: World, model: Model) -> None:
    eventually(lambda: tokens(world.report("usage")) == model.spent)


@pytest.mark.parametrize("model", ["claude-opus-5", "claude-haiku-4-5-20251001"])
def test_claude_codes_cost_agrees_with_ccusage(world: World, model: str):
    claude = CachingClaude(world)
    claude.install()
    claude.args += ["--model", model]

    with claude.session() as session:
        session.play(LOOK, Subagent(LOOK, LOOK), LOOK)
        wait_for_transcript(world, session.model)
        at_list_price = world.report("usage")["dollars"]

    ours, theirs = world.report("usage"), ccusage(world, "claude")
    assert ours["totalTokens"] == theirs["totalTokens"]
    assert theirs["totalCost"] > 0
    assert [at_list_price, ours["dollars"]] == pytest.approx([theirs["totalCost"]] * 2, rel=0.01)


@pytest.mark.parametrize(
    ("host_type", "tier"), [(Codex, "default"), (Codex, "fast"), (LongPromptCodex, "default")]
)
def test_codexs_cost_agrees_with_ccusage(world: World, host_type: type[Codex], tier: str):
    codex = host_type(world)
    codex.install()
    # ccusage takes Codex's cache writes for input, which is also their price for the rig's model.
    codex.args += ["-c", f"service_tier={tier}"]

    for _ in range(2):
        codex.play(LOOK)

    ours, theirs = world.report("usage"), ccusage(world, "codex")
    assert ours["totalTokens"] == theirs["totalTokens"]
    assert theirs["costUSD"] > 0
    assert ours["dollars"] == pytest.approx(theirs["costUSD"], rel=0.01)


@pytest.mark.parametrize(
    "alias", ["best", "default", "fable", "haiku", "opus", "opusplan", "sonnet"]
)
def test_the_list_price_of_each_alias_is_what_claude_code_charges(world: World, alias: str):
    claude = CachingClaude(world)
    claude.install()
    claude.args += ["--model", alias]

    with claude.session() as session:
        session.play()
        wait_for_transcript(world, session.model)
        at_list_price = world.report("usage")["dollars"]

    (transcript,) = claude.config_dir.glob("projects/*/*.jsonl")
    rows = [json.loads(line) for line in transcript.read_text().splitlines()]
    charged = [row["totalCostUSD"] for row in rows if "totalCostUSD" in row][-1]
    assert [at_list_price, world.report("usage")["dollars"]] == pytest.approx([charged] * 2)


def test_the_price_that_claude_code_guesses_is_shown_as_unknown(claude: Claude, world: World):
    claude.install()
    claude.args += ["--model", "homemade"]

    claude.play(LOOK)

    report = world.report("usage")
    assert (report["dollars"], report["unpriced"]) == (None, ["homemade"])


def test_codexs_default_model_has_a_price(codex: Codex, world: World):
    codex.install()
    catalogue = json.loads(world.run("codex", "debug", "models", "--bundled"))["models"]
    default = min(catalogue, key=lambda model: model["priority"])["slug"]
    codex.args += ["-c", f"model={default}"]

    codex.play()

    (row,) = world.report("usage")["models"]
    assert (row["model"], row["unpriced"]) == (default, [])


@pytest.mark.parametrize("version", [1, 2], ids=["v1", "v2"])
def test_opencode_is_counted_at_its_own_cost(world: World, version: int):
    world.syntaur("init")
    world.create_work()
    world.syntaur("setup-adapter", "opencode", "--assignment", SLUG, "--allow-store")
    opencode = OpenCode(world, version)

    first = opencode.run(LOOK, Subagent(LOOK))
    opencode.run(LOOK, resume=first.id)

    # Each call takes a message, and so does each agent's last word. A title is no message.
    messages = 7
    each = {"inputTokens": 300, "outputTokens": 50, "cacheReadTokens": 400}
    report = world.report("usage")
    assert tokens(report) == Counter({kind: messages * count for kind, count in each.items()})
    assert report["dollars"] == pytest.approx(messages * (300 * 3 + 50 * 15 + 400 * 1) / 1e6)
    assert [row["host"] for row in report["sessions"]] == ["opencode"]
    assert [row["dollars"] for row in report["assignments"]] == [pytest.approx(report["dollars"])]
