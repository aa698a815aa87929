"""A real host works while a real browser has the dashboard open, and each sees the other."""

import re
import shlex
import shutil
import subprocess
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import Locator, Page, expect, sync_playwright

from rig import SLUG, Edit, Shell, Tool, World, Write
from rig.opencode import OpenCode
from rig.runs import crew_of
from rig.steps import Step

WORK = f"/missions/billing/assignments/{SLUG}"
# The agent waits here for the user, who lets it go on by making the file.
WAIT = Shell("until test -e proceed; do sleep 0.1; done")
LOOK = Shell("ls")

expect.set_options(timeout=30_000)


class Agent:
    """Plays one session in the background, on work that is reserved for it."""

    def __init__(self, name: str, world: World, play: Callable[..., str]) -> None:
        self.name, self._world, self._play = name, world, play
        self._session: Future[str] | None = None

    def start(self, *steps: Step) -> None:
        executor = ThreadPoolExecutor(1)
        self._session = executor.submit(self._play, *steps)
        executor.shutdown(wait=False)

    def finish(self) -> str:
        """Let it go on to its end, and return all that its model could read by then."""
        (self._world.repo / "proceed").touch()
        return self._session.result() if self._session else ""


@pytest.fixture(params=["claude", "codex", "opencode-1", "opencode-2"])
def agent(request: pytest.FixtureRequest, world: World) -> Iterator[Agent]:
    name, _, version = request.param.partition("-")
    if version:
        world.syntaur("init")
        world.create_work()
        world.syntaur("setup-adapter", "opencode", "--assignment", SLUG, "--allow-store")
        opencode = OpenCode(world, int(version))

        def play(*steps: Step) -> str:
            sent = opencode.run(*steps).requests
            return max((request.text for request in sent), key=len)

    else:
        host = request.getfixturevalue(name)
        host.install()
        world.syntaur("grab", SLUG)

        def play(*steps: Step) -> str:
            with host.session() as session:
                session.play(*steps)
            return session.window()

    playing = Agent(request.param, world, play)
    yield playing
    playing.finish()


@pytest.fixture
def page(world: World, agent: Agent) -> Iterator[Page]:
    """It needs `agent` only so that the store is set up first."""
    with signed_in(world) as opened:
        yield opened


@contextmanager
def signed_in(world: World) -> Iterator[Page]:
    chromium = shutil.which("chromium")
    assert chromium, "chromium is not on PATH"
    command = ["syntaur", "dashboard", "--no-open", "--port", "0"]
    env = world.env | {"TMUX_TMPDIR": str(world.home)}
    with (
        subprocess.Popen(command, cwd=world.home, env=env, stdout=subprocess.PIPE) as server,
        sync_playwright() as playwright,
    ):
        try:
            assert server.stdout
            assert server.stdout.readline(), "the dashboard did not start"
            address = world.report("dashboard", "--print-url")
            browser = playwright.chromium.launch(executable_path=chromium)
            opened = browser.new_page(base_url=address["url"])
            opened.set_default_timeout(30_000)
            opened.goto(address["url"])
            yield opened
        finally:
            server.terminate()


def region(page: Page, name: str) -> Locator:
    return page.get_by_role("region", name=name, exact=True)


def reading(agent: Agent, path: Path) -> Step:
    """Codex has no tool for reading but its shell."""
    return {
        "claude": Tool("Read", {"file_path": str(path)}),
        "opencode-1": Tool("read", {"filePath": str(path)}),
        "opencode-2": Tool("read", {"path": str(path)}),
    }.get(agent.name, Shell(f"cat {shlex.quote(str(path))}"))


def test_the_sessions_page_names_what_was_refused(agent: Agent, page: Page, world: World):
    page.goto("/agent-sessions")
    elsewhere = shlex.quote(f"{world.other_repo}/")
    agent.start(
        Shell(f"mkdir -p build && cp src/lib.txt {elsewhere}"),
        Shell("syntaur complete"),
        WAIT,
        reading(agent, world.repo / "src/lib.txt"),
    )

    live, ended = (region(page, name).locator(".session-row") for name in ("Live", "Ended"))
    expect(live).to_contain_text("Completed")
    expect(live.locator(".call").first).to_contain_text("sleep")
    expect(live.locator(".denial .path")).to_have_text("~/code/other-repo/lib.txt")
    expect(live.locator(".denial")).to_contain_text("boundaries/")
    expect(ended).to_have_count(0)

    assert "first line" in agent.finish()
    expect(ended.locator(".denial")).to_have_count(1)
    expect(live).to_have_count(0)
    [session] = world.report("sessions")
    last = session["lastCall"]
    assert last["programs"] == ["cat"] if agent.name == "codex" else last["tool"].lower() == "read"


def test_the_agent_writes_while_the_editor_is_open(agent: Agent, page: Page, world: World):
    world.syntaur("criteria", "add", "Has an index", "--assignment", SLUG)
    page.goto(f"{WORK}/edit")
    page.locator(".cm-line", has_text="Has an index").click()
    page.keyboard.press("End")

    agent.start(Shell("syntaur progress 'First note.'"), WAIT, Shell("syntaur progress 'Second.'"))
    expect(region(page, "Preview")).to_contain_text("First note.")
    page.keyboard.type(" on customer")
    agent.finish()
    page.keyboard.type(" ids")
    page.keyboard.press("Control+s")
    page.get_by_role("button", name="Merge into my text").click()
    page.get_by_role("button", name="Save", exact=True).click()

    expect(page.get_by_label("Has an index on customer ids")).to_be_visible()
    notes = [entry["text"] for entry in world.report("show", SLUG)["progress"]]
    assert {"First note.", "Second."} <= set(notes)
    assert not [item for item in world.report("attention") if item["kind"] == "dropped"]


def test_an_answer_and_a_review_reach_the_agent(agent: Agent, page: Page, world: World):
    agent.start(
        Edit(world.repo / "src/lib.txt", "first line", "limit = 10"),
        Write(world.repo / "notes.txt"),
        Shell("syntaur ask 'Which database?'"),
        Shell("syntaur review"),
        WAIT,
        LOOK,
    )

    page.get_by_role("button", name="Review", exact=True).click()
    page.get_by_label("Your answer").fill("Use MariaDB")
    page.keyboard.press("Control+Enter")
    expect(region(page, "Open questions")).to_have_count(0)
    for file, text in [("src/lib.txt", "Make this 25"), ("notes.txt", "Delete this file")]:
        page.get_by_label("Changed files").get_by_title(file).click()
        region(page, file).get_by_role("button", name="Comment on line 1").press("Enter")
        region(page, file).get_by_label("Your comment").fill(text)
        page.keyboard.press("Control+Enter")
        expect(region(page, file).get_by_role("article")).to_contain_text(text)
    page.get_by_role("button", name="Send back with 2 comments").click()
    page.get_by_label("What should change?").fill("Nearly there")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".verdict")).to_contain_text("In progress")

    heard = agent.finish()
    for words in (
        "was answered: Use MariaDB",
        "was sent back from review: Nearly there",
        "src/lib.txt:1 (`limit = 10`): Make this 25",
        "Delete this file",
    ):
        assert heard.count(words) == 1, words


def test_a_runs_cost_rises_to_its_limit(world: World):
    proceed = world.home / "proceed"
    wait = Shell(f"until test -e {shlex.quote(str(proceed))}; do sleep 0.1; done")
    with (
        crew_of(world, "claude") as crew,
        signed_in(world) as page,
        ThreadPoolExecutor(1) as executor,
    ):
        crew.plan("## Tax\n")
        crew.script("tax", LOOK, wait, *[Shell("sleep 0.3")] * 60)
        page.goto("/missions/shop")
        running = executor.submit(crew.run, "--max-cost", "0.05")
        try:
            live = region(page, "Run")
            expect(live).to_contain_text("until test")
            expect(live.locator(".limit")).to_have_text(re.compile(r"^\$0.0[1-4] of \$0.05$"))
        finally:
            proceed.touch()
        spent = running.result()[1][-1]["spend"]["dollars"]

        ended = region(page, "Latest run")
        expect(ended).to_contain_text("It has reached its limit of $0.05")
        expect(ended.locator(".limit")).to_have_text(f"${spent:.2f} of $0.05")
        expect(region(page, "Cost").locator(".figure")).to_have_text(f"${spent:.2f}")
