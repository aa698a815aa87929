"""A model on loopback that plays scripts of tool calls, and keeps what the host tells it."""

from __future__ import annotations

import json
import threading
import time
import uuid
from abc import ABC, abstractmethod
from collections import Counter, deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, ClassVar

from .steps import Json, Meanwhile, Result, Step, Subagent, Tool

TOKEN_KINDS = ("inputTokens", "outputTokens", "cacheReadTokens", "cacheWriteTokens")


@dataclass
class Call:
    tool: Tool
    id: str = field(default_factory=lambda: f"toolu_{uuid.uuid4().hex[:24]}")
    output: str | None = None
    prompted: bool = False
    afterwards: Callable[[], object] = lambda: None

    def result(self) -> Result:
        assert self.output is not None, f"the model got no answer to {self.tool}"
        return Result(self.output, self.prompted)


@dataclass(frozen=True)
class Request:
    text: str
    """All that the model could read in it, other than its own words."""
    is_subagent: bool
    at: float = field(default_factory=time.perf_counter)


@dataclass
class ApiError(Exception):
    """Raised while a reply is made, it becomes the API's answer."""

    status: int
    kind: str
    message: str


def text_of(content: str | list[Json]) -> str:
    if isinstance(content, str):
        return content
    return "\n".join(part.get("text", "") for part in content)


class Model(ABC):
    """A subclass speaks one vendor's API, and knows its host's tools."""

    endpoint: ClassVar[str]

    def __init__(self) -> None:
        self.calls: dict[str, Call] = {}
        self.context: dict[str, None] = {}  # an ordered set
        self.requests: list[Request] = []
        self.spent: Counter[str] = Counter()
        """The tokens of all replies, under the names that `syntaur usage` gives them."""
        self._main: deque[Call] = deque()
        self._subagents: dict[str, deque[Call]] = {}  # by the task that each was given
        self._latest: Call | None = None
        self._server = _serve(self)
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    @abstractmethod
    def tools_for(self, step: Step) -> list[Tool]:
        """The calls that take a step; the last one gives its result."""

    @abstractmethod
    def delegate(self, task: str) -> list[Tool]:
        """The calls that start a subagent and wait for it."""

    @abstractmethod
    def respond(self, request: Json) -> list[Json]:
        """Record a request, and return the events of the reply."""

    def load(self, steps: Iterable[Step], script: deque[Call] | None = None) -> list[Call]:
        """Queue the steps, and return the calls that give their results."""
        script = self._main if script is None else script
        reported = []
        for step in steps:
            if isinstance(step, Subagent):
                task = f"Do task {uuid.uuid4()}."
                script.extend(map(Call, self.delegate(task)))
                reported += self.load(step.steps, self._subagents.setdefault(task, deque()))
            elif isinstance(step, Meanwhile):
                script[-1].afterwards = step.act
            else:
                script.extend(map(Call, self.tools_for(step)))
                reported.append(script[-1])
        self.calls.update((call.id, call) for call in script)
        return reported

    def next_call(self, prompts: str) -> Call | None:
        """The next call of the agent that was given these prompts."""
        script = next((s for task, s in self._subagents.items() if task in prompts), self._main)
        if not script:
            return None
        if self._latest:
            self._latest.afterwards()
        self._latest = script.popleft()
        return self._latest

    def note(self, texts: Iterable[str], prompts: str) -> None:
        is_subagent = any(task in prompts for task in self._subagents)
        self.requests.append(Request("\n".join(texts), is_subagent))

    def spend(self) -> tuple[int, int, int, int]:
        """A reply's input, output, cache reads and cache writes: no two counts are alike."""
        nth = len(self.requests)
        tokens = (300 + 2 * nth, 20 + 3 * nth, 5000 + 5 * nth, 700 + 7 * nth)
        self.spent.update(dict(zip(TOKEN_KINDS, tokens, strict=True)))
        return tokens

    def close(self) -> None:
        self._server.shutdown()
        self._server.server_close()


def _serve(model: Model) -> ThreadingHTTPServer:
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = self.rfile.read(int(self.headers["Content-Length"]))
            if self.path.partition("?")[0] != model.endpoint:
                self.send_error(404)
                return
            try:
                events = model.respond(json.loads(request))
            except ApiError as error:
                self.refuse(error)
                return
            body = "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events)
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            # Claude Code copies this to its transcript, where ccusage tells messages apart by it.
            self.send_header("Request-Id", f"req_{uuid.uuid4().hex}")
            self.send_header("Content-Length", str(len(body.encode())))
            self.end_headers()
            self.wfile.write(body.encode())

        def refuse(self, error: ApiError) -> None:
            details = {"type": error.kind, "message": error.message}
            body = json.dumps({"type": "error", "error": details}).encode()
            self.send_response(error.status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.send_header("Retry-After", "1")
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *args: Any) -> None:
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    return server
