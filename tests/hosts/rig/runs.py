"""`syntaur run` with a real host, whose model plays a script for each assignment."""

from __future__ import annotations

import json
import os
import signal
import subprocess
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from .claude import Claude, MessagesModel
from .codex import Codex, ResponsesModel
from .model import ApiError, Call, Model
from .opencode import ChatModel, OpenCode
from .steps import Json, Step
from .world import World

END_TURN = None
# A function runs in place of a reply, and may raise the API's error.
Line = Step | Callable[[], object] | None
RUN_SECONDS = 240


def rate_limit() -> None:
    raise ApiError(429, "rate_limit_error", "Rate limit reached. Please try again in 1s.")


class Crew:
    """A host that is set up in the world, and the mission `shop`."""

    def __init__(self, world: World, model: Model, command: list[str], env: dict[str, str]) -> None:
        self.world, self.model, self.command, self.env = world, model, command, env
        self._scripts: dict[str, deque[Call | Callable[[], object] | None]] = {}
        self.heard: dict[str, str] = {}
        """All that each assignment's agent could read in its latest request."""
        model.next_call = self._next_call  # type: ignore[method-assign]

    def plan(self, text: str) -> None:
        (self.world.home / "plan.md").write_text(f"# Shop\n{text}")
        self.world.syntaur("create-mission", "--from", self.world.home / "plan.md")

    def script(self, slug: str, *lines: Line) -> list[Call]:
        calls: deque[Call] = deque()
        script = self._scripts.setdefault(slug, deque())
        for line in lines:
            if line is None or callable(line):
                script.append(line)
            else:
                known = len(calls)
                self.model.load([line], calls)
                script.extend(list(calls)[known:])
        return list(calls)

    def _next_call(self, prompts: str) -> Call | None:
        [slug] = [slug for slug in self._scripts if f"assignment, shop/{slug}, as" in prompts]
        script = self._scripts[slug]
        self.heard[slug] = "\n".join(
            request.text for request in self.model.requests if f"shop/{slug}, as" in request.text
        )
        line = script.popleft() if script else None
        while callable(line):
            line()
            line = script.popleft() if script else None
        return line

    def crash(self, slug: str) -> None:
        """Kill the host that works on the assignment, and fail its request."""
        marks = [f"HOME={self.world.home}\0", f"SYNTAUR_ASSIGNMENT=shop/{slug}\0"]
        for variables in Path("/proc").glob("[0-9]*/environ"):
            with suppress(OSError):
                if all(mark.encode() in variables.read_bytes() for mark in marks):
                    os.kill(int(variables.parent.name), signal.SIGKILL)
        raise ApiError(500, "api_error", "Nobody is listening.")

    def run(self, *flags: str) -> tuple[int, list[Json]]:
        """Returns the exit status and the events."""
        done = subprocess.run(
            ["syntaur", "run", "--yes", "--json", *flags, "--", *self.command],
            cwd=self.world.repo,
            env=self.world.env | self.env,
            capture_output=True,
            text=True,
            timeout=RUN_SECONDS,
            check=False,
        )
        print(done.stdout, done.stderr)
        for log in sorted(self.world.store.glob("state/runs/*/logs/*/*.log")):
            print(f"== {log.parent.name} {log.stem}\n{log.read_text()[-1500:]}")
        return done.returncode, [json.loads(line) for line in done.stdout.splitlines()]


@contextmanager
def crew_of(world: World, name: str, *, has_hook: bool = True) -> Iterator[Crew]:
    """The hosts do not retry by themselves, so that their failures reach the run."""
    model: Model
    if name.startswith("opencode"):
        opencode = OpenCode(world, int(name[-1]))
        world.syntaur("setup-adapter", "opencode")
        with closing(model := ChatModel(opencode.version)):
            command = ["opencode", "--model", "scripted/scripted"]
            yield Crew(world, model, command, opencode.variables(model, "scripted"))
        return
    host = Claude(world) if name == "claude" else Codex(world)
    if has_hook:
        world.syntaur("setup", "--yes")
        host.accept_plugin()
    with closing(model := MessagesModel() if name == "claude" else ResponsesModel()):
        if isinstance(host, Claude):
            env = host.variables(model) | {"CLAUDE_CODE_MAX_RETRIES": "0"}
            yield Crew(world, model, ["claude"], env)
        else:
            # A Codex that is killed leaves an empty .git in each folder that it could write.
            host.args += ["-c", "sandbox_workspace_write.exclude_slash_tmp=true"]
            yield Crew(world, model, ["codex", *host.options(model, world.repo)], {})
