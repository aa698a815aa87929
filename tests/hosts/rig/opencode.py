"""OpenCode 1 and 2, against the chat completions API. Each session is one `opencode run`."""

from __future__ import annotations

import json
import subprocess
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from .host import NODE_MODULES, NPM_PLATFORM
from .model import Call, Model, Request, text_of
from .steps import Edit, Json, Result, Shell, Step, Tool, Write
from .world import TIMEOUT_SECONDS, World

# With a model of this name, OpenCode offers a patch tool in place of `write` and `edit`.
PATCHING_MODEL = "gpt-5"
DOLLARS_PER_MILLION_TOKENS = {"input": 3, "output": 15, "cache_read": 1}
PACKAGES = {1: f"opencode-{NPM_PLATFORM}", 2: f"@opencode/cli-{NPM_PLATFORM}"}


class ChatModel(Model):
    endpoint = "/v1/chat/completions"
    overflows = False
    """Whether a reply with a call claims so many tokens that the host compacts."""

    def __init__(self, version: int) -> None:
        super().__init__()
        self.version = version

    def tools_for(self, step: Step) -> list[Tool]:
        file, shell = ("filePath", "bash") if self.version == 1 else ("path", "shell")
        match step:
            case Write(path, text):
                return [Tool("write", {file: str(path), "content": text})]
            case Edit(path, old, new):
                return [Tool("edit", {file: str(path), "oldString": old, "newString": new})]
            case Shell(command):
                return [Tool(shell, {"command": command})]
        assert isinstance(step, Tool)
        return [step]

    def delegate(self, task: str) -> list[Tool]:
        tool, kind = ("task", "subagent_type") if self.version == 1 else ("subagent", "agent")
        return [Tool(tool, {"description": "Help", "prompt": task, kind: "general"})]

    def respond(self, request: Json) -> list[Json]:
        prompts, outputs = [], []
        for message in request["messages"]:
            if call := self.calls.get(message.get("tool_call_id", "")):
                call.output = text_of(message["content"])
                outputs.append(call.output)
            elif message["role"] in ("system", "developer", "user"):
                prompts.append(text_of(message["content"]))
        self.context.update(dict.fromkeys(prompts))
        self.note(prompts + outputs, "\n".join(prompts))
        # A request for a title offers no tools, nor does version 1's for a summary.
        call = self.next_call("\n".join(prompts)) if request.get("tools") else None
        delta: Json = {"content": "## Objective\n\nIt is done."}
        if call:
            function = {"name": call.tool.name, "arguments": json.dumps(call.tool.input)}
            delta = {"tool_calls": [{"index": 0, "id": call.id, "function": function}]}
        choice = {"index": 0, "delta": delta, "finish_reason": "tool_calls" if call else "stop"}
        usage = {
            "prompt_tokens": 1_000_000 if call and self.overflows else 700,
            "prompt_tokens_details": {"cached_tokens": 400},
            "completion_tokens": 50,
            "completion_tokens_details": {"reasoning_tokens": 20},
        }
        return [{"type": "message", "id": "scripted", "choices": [choice], "usage": usage}]


@dataclass(frozen=True)
class Run:
    id: str
    calls: list[Call]
    requests: list[Request]
    context: str
    """All that the model was told, other than the results of its calls."""

    @property
    def results(self) -> list[Result]:
        return [call.result() for call in self.calls]


class OpenCode:
    def __init__(self, world: World, version: int = 1) -> None:
        self.world = world
        self.version = version
        self.settings: Json = {}
        """Added to the host's configuration."""
        self._served_by: ChatModel | None = None
        executable = NODE_MODULES / PACKAGES[version] / "bin/opencode"
        assert executable.is_file(), f"{executable} is missing; use tests/hosts/run"
        world.put_on_path(executable)

    @contextmanager
    def service(self) -> Iterator[None]:
        """Within the block, runs share version 2's background server, as they do by default."""
        with closing(ChatModel(self.version)) as self._served_by:
            try:
                yield
            finally:
                self._served_by = None
                self.world.run("opencode", "service", "stop")

    @contextmanager
    def _model(self) -> Iterator[ChatModel]:
        if self._served_by:
            yield self._served_by
        else:
            with closing(ChatModel(self.version)) as model:
                yield model

    def variables(self, model: Model, model_name: str, approve: bool = False) -> dict[str, str]:
        limit = {"context": 200_000, "output": 8_000}
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{model.url}/v1", "apiKey": "dummy"},
            "models": {model_name: {"limit": limit, "cost": DOLLARS_PER_MILLION_TOKENS}},
        }
        config: Json = {"provider": {"scripted": provider}}
        if approve:
            config["permission"] = {"external_directory": "allow"}
        return {
            "OPENCODE_CONFIG_CONTENT": json.dumps(config | self.settings),
            "OPENCODE_DISABLE_AUTOUPDATE": "1",
            "OPENCODE_DISABLE_MODELS_FETCH": "1",
            # Otherwise it waits over a minute for the registry.
            "npm_config_offline": "true",
        }

    def run(
        self,
        *steps: Step,
        model_name: str = "scripted",
        cwd: Path | None = None,
        resume: str | None = None,
        fork: bool = False,
        approve: bool = True,
        compact: bool = False,
    ) -> Run:
        """A whole session. With `approve`, only the hook can stop a write."""
        with self._model() as model:
            calls = model.load(steps)
            model.overflows = compact
            env = self.variables(model, model_name, approve)
            command = ["opencode", "run", "Go on.", "--format=json"]
            command += ["--model", f"scripted/{model_name}"]
            command += ["--session", resume] if resume else []
            command += ["--fork"] if fork else []
            command += ["--standalone"] if self.version > 1 and not self._served_by else []
            done = subprocess.run(
                command,
                cwd=cwd or self.world.repo,
                env=self.world.env | env,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                timeout=TIMEOUT_SECONDS,
                check=False,
            )
        assert done.returncode == 0, done.stdout + done.stderr
        assert not self.world.hook_failures(), self.world.hook_failures()
        session_id = json.loads(done.stdout.splitlines()[0])["sessionID"]
        return Run(session_id, calls, model.requests, "\n".join(model.context))
