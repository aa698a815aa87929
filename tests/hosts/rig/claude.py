"""Claude Code, headless over stream-json, against the Messages API."""

from __future__ import annotations

import json
import shlex
import uuid
from pathlib import Path

from .host import NODE_MODULES, NPM_PLATFORM, HookRun, Host, Process, Session
from .model import Model, text_of
from .steps import Edit, Json, Shell, Step, Tool, Write


class MessagesModel(Model):
    endpoint = "/v1/messages"

    def tools_for(self, step: Step) -> list[Tool]:
        # The host refuses to change a file that it has not read, before any hook runs.
        match step:
            case Write(path, text, cwd):
                tools = self.tools_for(Shell(f"cd {shlex.quote(str(cwd))}")) if cwd else []
                if Path(path).is_absolute() and Path(path).exists():
                    tools.append(Tool("Read", {"file_path": str(path)}))
                return [*tools, Tool("Write", {"file_path": str(path), "content": text})]
            case Edit(path, old, new):
                edit = {"file_path": str(path), "old_string": old, "new_string": new}
                return [Tool("Read", {"file_path": str(path)}), Tool("Edit", edit)]
            case Shell(command):
                return [Tool("Bash", {"command": command})]
        assert isinstance(step, Tool)
        return [step]

    def delegate(self, task: str) -> list[Tool]:
        return [Tool("Agent", {"description": "Help", "prompt": task, "run_in_background": False})]

    def respond(self, request: Json) -> list[Json]:
        self._record(request)
        # A request with no tools is the host's own, such as for a title.
        opening = text_of(request["messages"][0]["content"])
        call = self.next_call(opening) if request.get("tools") else None
        block: Json
        if call:
            block = {"type": "tool_use", "id": call.id, "name": call.tool.name, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(call.tool.input)}
        else:
            block = {"type": "text", "text": ""}
            delta = {"type": "text_delta", "text": "done"}
        stop = {"stop_reason": "tool_use" if call else "end_turn"}
        usage = {"input_tokens": 1, "output_tokens": 1}
        message = {
            "id": f"msg_{uuid.uuid4().hex}",
            "type": "message",
            "role": "assistant",
            "model": request["model"],
            "content": [],
            "stop_reason": None,
            "usage": usage,
        }
        return [
            {"type": "message_start", "message": message},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": stop, "usage": usage},
            {"type": "message_stop"},
        ]

    def _record(self, request: Json) -> None:
        sent = [m["content"] for m in request["messages"] if m["role"] != "assistant"]
        for content in [request.get("system", []), *sent]:
            for block in [{"text": content}] if isinstance(content, str) else content:
                if call := self.calls.get(block.get("tool_use_id", "")):
                    call.output = text_of(block.get("content", ""))
                elif "text" in block:
                    self.context[block["text"]] = None


class ClaudeSession(Session):
    def __init__(self, process: Process, model: Model, approve: bool, config_dir: Path) -> None:
        super().__init__(process, model, approve)
        self._config_dir = config_dir
        self._init: Json = {}

    def say(self, prompt: str) -> None:
        self.process.send({"type": "user", "message": {"role": "user", "content": prompt}})
        while (message := self.process.receive())["type"] != "result":
            self.handle(message)
        assert not message["is_error"], message
        self.id = message["session_id"]

    def handle(self, message: Json) -> None:
        match message:
            case {"type": "control_request", "request": request, "request_id": request_id}:
                self.model.calls[request["tool_use_id"]].prompted = True
                verdict = (
                    {"behavior": "allow", "updatedInput": request["input"]}
                    if self.approve
                    else {"behavior": "deny", "message": "The user said no."}
                )
                response = {"subtype": "success", "request_id": request_id, "response": verdict}
                self.process.send({"type": "control_response", "response": response})
            case {"subtype": "init"}:
                assert not message.get("plugin_errors"), message["plugin_errors"]
                self._init = message
            case {"subtype": "hook_response", "hook_event": event, "outcome": outcome}:
                failed = outcome != "success" or bool(message["stderr"])
                self.hook_runs.append(HookRun(event, failed, json.dumps(message)))

    def skills(self) -> set[str]:
        return set(self._init["skills"])

    def quit(self) -> None:
        super().quit()
        # SessionEnd comes after the last message, so its failure shows only here.
        for line in self.process.stderr().splitlines():
            if "SessionEnd" in line:
                self.hook_runs.append(HookRun("SessionEnd", True, line))
        # A headless host does not print SessionStart's message for the user; it only records it.
        for transcript in self._config_dir.glob(f"projects/*/{self.id}.jsonl"):
            for entry in transcript.read_bytes().splitlines():
                match json.loads(entry):
                    case {"attachment": {"type": "hook_system_message", "content": notice}}:
                        self.notices.append(notice)


class Claude(Host):
    name = "claude"
    install_command = "install-plugin"
    config_variable = "CLAUDE_CONFIG_DIR"
    settings_name = "settings.json"
    model_type = MessagesModel

    def executable(self) -> Path:
        return NODE_MODULES / f"@anthropic-ai/claude-code-{NPM_PLATFORM}/claude"

    def launch(self, model: Model, cwd: Path, resume: str | None) -> Process:
        command = ["claude", "--print", "--verbose", "--include-hook-events"]
        command += ["--input-format", "stream-json", "--output-format", "stream-json"]
        command += ["--permission-prompt-tool", "stdio"]
        command += ["--resume", resume] if resume else []
        env = {
            "ANTHROPIC_BASE_URL": model.url,
            "ANTHROPIC_API_KEY": "dummy",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            # Otherwise the host leaves each session's files in the shared /tmp.
            "CLAUDE_CODE_TMPDIR": str(self.world.home / ".cache"),
        }
        return Process([*command, *self.args], cwd, self.world.env | env)

    def connect(self, process: Process, model: Model, approve: bool, resume: str | None) -> Session:
        return ClaudeSession(process, model, approve, self.config_dir)

    def accept_plugin(self) -> None:
        """Claude Code asks for no review."""
