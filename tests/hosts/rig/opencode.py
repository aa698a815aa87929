"""OpenCode, against the chat completions API. Each session is one `opencode run`."""

from __future__ import annotations

import json
import subprocess
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from .host import NODE_MODULES, NPM_PLATFORM
from .model import Call, Model, Request, text_of
from .steps import Edit, Json, Result, Shell, Step, Tool, Write
from .world import TIMEOUT_SECONDS, World

# With a model of this name, OpenCode offers `apply_patch` in place of `write` and `edit`.
PATCHING_MODEL = "gpt-5"


class ChatModel(Model):
    endpoint = "/v1/chat/completions"
    tokens_per_call = 1
    """What each reply with a call claims to have used; enough of it makes the host compact."""

    def tools_for(self, step: Step) -> list[Tool]:
        match step:
            case Write(path, text):
                return [Tool("write", {"filePath": str(path), "content": text})]
            case Edit(path, old, new):
                return [Tool("edit", {"filePath": str(path), "oldString": old, "newString": new})]
            case Shell(command):
                return [Tool("bash", {"command": command})]
        assert isinstance(step, Tool)
        return [step]

    def delegate(self, task: str) -> list[Tool]:
        return [Tool("task", {"description": "Help", "prompt": task, "subagent_type": "general"})]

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
        # Requests for a title or a summary offer no tools.
        call = self.next_call("\n".join(prompts)) if request.get("tools") else None
        delta: Json = {"content": "done"}
        if call:
            function = {"name": call.tool.name, "arguments": json.dumps(call.tool.input)}
            delta = {"tool_calls": [{"index": 0, "id": call.id, "function": function}]}
        choice = {"index": 0, "delta": delta, "finish_reason": "tool_calls" if call else "stop"}
        usage = {"prompt_tokens": self.tokens_per_call if call else 1, "completion_tokens": 1}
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
    def __init__(self, world: World) -> None:
        self.world = world
        executable = NODE_MODULES / f"opencode-{NPM_PLATFORM}/bin/opencode"
        assert executable.is_file(), f"{executable} is missing; use tests/hosts/run"
        world.put_on_path(executable)

    def run(
        self,
        *steps: Step,
        model_name: str = "scripted",
        cwd: Path | None = None,
        resume: str | None = None,
        approve: bool = True,
        compact: bool = False,
    ) -> Run:
        """A whole session. With `approve`, only the hook can stop a write."""
        with closing(ChatModel()) as model:
            calls = model.load(steps)
            model.tokens_per_call = 1_000_000 if compact else 1
            provider = {
                "npm": "@ai-sdk/openai-compatible",
                "options": {"baseURL": f"{model.url}/v1", "apiKey": "dummy"},
                "models": {model_name: {"limit": {"context": 200_000, "output": 8_000}}},
            }
            config: Json = {"provider": {"scripted": provider}}
            if approve:
                config["permission"] = {"external_directory": "allow"}
            env = {
                "OPENCODE_CONFIG_CONTENT": json.dumps(config),
                "OPENCODE_DISABLE_AUTOUPDATE": "1",
                "OPENCODE_DISABLE_MODELS_FETCH": "1",
                # Otherwise it waits over a minute for the registry.
                "npm_config_offline": "true",
            }
            command = ["opencode", "run", "Go on.", "--format=json", f"-m=scripted/{model_name}"]
            done = subprocess.run(
                command + (["--session", resume] if resume else []),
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
