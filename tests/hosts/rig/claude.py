"""Claude Code, headless over stream-json, against the Messages API."""

from __future__ import annotations

import json
import shlex
import uuid
from collections.abc import Iterator
from pathlib import Path

from .host import NODE_MODULES, NPM_PLATFORM, Earlier, HookRun, Host, Process, Session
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
        opening = text_of(request["messages"][0]["content"])
        self.note(self._read(request), opening)
        # A request with no tools is the host's own, such as for a title.
        call = self.next_call(opening) if request.get("tools") else None
        words = {"type": "text_delta", "text": "Next." if call else "done"}
        blocks: list[tuple[Json, Json]] = [({"type": "text", "text": ""}, words)]
        if call:
            use = {"type": "tool_use", "id": call.id, "name": call.tool.name, "input": {}}
            arguments = {"type": "input_json_delta", "partial_json": json.dumps(call.tool.input)}
            blocks.append((use, arguments))
        fresh, output, cache_read, cache_write = self.spend()
        message = {
            "id": f"msg_{uuid.uuid4().hex}",
            "type": "message",
            "role": "assistant",
            "model": request["model"],
            "content": [],
            "stop_reason": None,
            # As in the real API, the output is not known until the end.
            "usage": {
                "input_tokens": fresh,
                "output_tokens": 1,
                "cache_read_input_tokens": cache_read,
                "cache_creation_input_tokens": cache_write,
            },
        }
        events: list[Json] = [{"type": "message_start", "message": message}]
        for index, (block, delta) in enumerate(blocks):
            events += [
                {"type": "content_block_start", "index": index, "content_block": block},
                {"type": "content_block_delta", "index": index, "delta": delta},
                {"type": "content_block_stop", "index": index},
            ]
        stop = {"stop_reason": "tool_use" if call else "end_turn"}
        end = {"type": "message_delta", "delta": stop, "usage": {"output_tokens": output}}
        return [*events, end, {"type": "message_stop"}]

    def _read(self, request: Json) -> Iterator[str]:
        sent = [m["content"] for m in request["messages"] if m["role"] != "assistant"]
        for content in [request.get("system", []), *sent]:
            for block in [{"text": content}] if isinstance(content, str) else content:
                if call := self.calls.get(block.get("tool_use_id", "")):
                    call.output = text_of(block.get("content", ""))
                    yield call.output
                elif "text" in block:
                    self.context[block["text"]] = None
                    yield block["text"]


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

    def clear(self) -> None:
        self.say("/clear")

    def compact(self) -> None:
        self.say("/compact")

    def handle(self, message: Json) -> None:
        match message:
            case {"type": "control_request", "request": request, "request_id": request_id}:
                verdict = (
                    {"behavior": "allow", "updatedInput": request["input"]}
                    if self.is_approved(request["tool_use_id"])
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

    def launch(self, model: Model, cwd: Path, earlier: Earlier | None) -> Process:
        command = ["claude", "--print", "--verbose", "--include-hook-events"]
        command += ["--input-format", "stream-json", "--output-format", "stream-json"]
        command += ["--permission-prompt-tool", "stdio"]
        if earlier:
            command += ["--resume", earlier.id] + (["--fork-session"] if earlier.fork else [])
        return Process([*command, *self.args], cwd, self.world.env | self.variables(model))

    def variables(self, model: Model) -> dict[str, str]:
        return {
            "ANTHROPIC_BASE_URL": model.url,
            "ANTHROPIC_API_KEY": "dummy",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            # Otherwise the host leaves each session's files in the shared /tmp.
            "CLAUDE_CODE_TMPDIR": str(self.world.home / ".cache"),
        }

    def connect(
        self, process: Process, model: Model, approve: bool, earlier: Earlier | None
    ) -> Session:
        return ClaudeSession(process, model, approve, self.config_dir)

    def accept_plugin(self) -> None:
        """Claude Code asks for no review."""

    def lift_sandbox(self) -> None:
        """Claude Code has none by default."""
