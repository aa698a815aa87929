"""The commands and notifications of hooks.yaml."""

import json
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, HTTPServer
from queue import Queue

import pytest

from rig import SLUG, Host, Shell, World, Write
from rig.steps import Json

# Less than a host is given, so that a missing event is reported as that.
PATIENCE_SECONDS = 45


@pytest.fixture
def webhook(host: Host, world: World) -> Iterator[Queue[Json]]:
    """What a server on loopback receives, with every event routed to it."""
    received: Queue[Json] = Queue()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            body = self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response(204)
            self.end_headers()
            received.put(json.loads(body))

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        world.trust({"notify": [{"webhook": f"http://127.0.0.1:{server.server_port}/"}]})
        yield received
        server.shutdown()


def test_a_linters_failure_reaches_the_model(host: Host, world: World, ruff: list[str]):
    world.trust({"on-edit": [{"paths": ["*.py"], "run": [*ruff, "{file}"]}]})

    with host.session() as session:
        session.play(Write("clean.py", "print(1)\n"))
        assert "on-edit" not in session.window()

        session.play(
            Write("a.py", "import os\n"),
            Shell("echo 'import sys' > b.py"),
            Write("d.py", "import abc\n", cwd=world.repo),
            Shell("cd src && echo 'import re' > c.py && false"),
        )

    for module in ("os", "sys", "abc", "re"):
        assert session.window().count(f"`{module}` imported but unused") == 1, module


def test_a_commit_is_refused_and_then_accepted(host: Host, world: World, ruff: list[str]):
    world.trust({"before-commit": [{"run": ruff}]})
    # Codex's sandbox keeps .git read-only.
    host.lift_sandbox()
    commit = Shell("git add app.py && git commit -m 'Add the app'")

    def subjects() -> list[str]:
        return world.run("git", "log", "--format=%s").splitlines()

    with host.session() as session:
        _, refused = session.play(Write("app.py", "import os\n"), commit)
        assert "`os` imported but unused" in refused.output
        assert subjects() == ["Start"]

        session.play(Write(world.repo / "app.py", "print(1)\n"), commit)
        assert subjects() == ["Add the app", "Start"]


def test_an_untrusted_file_runs_nothing_and_the_user_is_told_once(host: Host, world: World):
    marker = world.repo / "ran"
    commands = [{"run": ["touch", str(marker)]}]
    world.configure(
        dict.fromkeys(["on-edit", "before-commit", "before-complete", "notify"], commands)
    )
    host.lift_sandbox()

    with host.session() as session:
        session.play(
            Shell(f"syntaur grab {SLUG}"),
            Write("a.txt"),
            Shell("git add a.txt && git commit -m Second"),
            Shell("syntaur review"),
        )
        assert "Second" in world.run("git", "log")
        assert world.report("show", SLUG)["status"] == "in_progress"
        assert not marker.exists()

        world.syntaur("trust", "--yes")
        session.play(Write("b.txt"))
        assert marker.exists()

    [notice] = [notice for notice in session.notices if "not trusted" in notice]
    assert "syntaur trust" in notice


def test_a_block_is_delivered_by_the_hook_that_follows_it(host: Host, webhook: Queue[Json]):
    # In Codex's sandbox the command itself can open no socket.
    with host.session(approve=False) as session:
        session.play(Shell(f"syntaur grab {SLUG}"), Shell("syntaur block --reason 'No access'"))
        event = webhook.get(timeout=PATIENCE_SECONDS)

    assert (event["event"], event["message"]) == ("blocked", "No access")
    assert event["assignment"] == f"billing/{SLUG}"
    assert webhook.empty()


@pytest.mark.parametrize("approve", [True, False], ids=["approved", "declined"])
def test_a_waiting_prompt_calls_the_user_and_stays_theirs_to_answer(
    host: Host, world: World, webhook: Queue[Json], approve: bool
):
    target, events = world.other_repo / "new.txt", []

    with host.session(approve=approve) as session:
        session.before_answering = lambda: events.append(webhook.get(timeout=PATIENCE_SECONDS))
        session.play(Write(target))

    [event] = events
    assert event["event"] == "attention"
    assert "permission" in event["message"]
    assert target.exists() == approve
