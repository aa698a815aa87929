"""Codex, against the Responses API.

It is driven through `codex app-server`, as its terminal UI does. Unlike `codex exec`, that shows
permission prompts, what a hook tells the user, and a hook's failure.
"""

from __future__ import annotations

import itertools
import json
import os
import shutil
import uuid
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from .host import NODE_MODULES, NPM_PLATFORM, Earlier, HookRun, Host, Process, Session
from .model import Call, Model, text_of
from .steps import Edit, Json, Result, Shell, Step, Tool, Write
from .world import World

# The one model whose tools are called directly; the others call them from JavaScript.
MODEL = "gpt-5.5"
# Stands for the id that `spawn_agent` last returned.
LAST_AGENT = "$AGENT"


def patch(*lines: str) -> str:
    return "\n".join(["*** Begin Patch", *lines, "*** End Patch"])


class ResponsesModel(Model):
    endpoint = "/v1/responses"
    _last_agent = ""

    def tools_for(self, step: Step) -> list[Tool]:
        match step:
            case Write(path, text, cwd):
                add = patch(f"*** Add File: {path}", *(f"+{line}" for line in text.splitlines()))
                if not cwd:
                    return [Tool("apply_patch", add)]
                command = f"apply_patch <<'EOF'\n{add}\nEOF"
                return [Tool("exec_command", {"cmd": command, "workdir": str(cwd)})]
            case Edit(path, old, new):
                update = patch(f"*** Update File: {path}", "@@", f"-{old}", f"+{new}")
                return [Tool("apply_patch", update)]
            case Shell(command):
                return [Tool("exec_command", {"cmd": command, "yield_time_ms": 30_000})]
        assert isinstance(step, Tool)
        return [step]

    def delegate(self, task: str) -> list[Tool]:
        return [
            Tool("multi_agent_v1.spawn_agent", {"message": task}),
            Tool("multi_agent_v1.wait_agent", {"targets": [LAST_AGENT]}),
        ]

    def respond(self, request: Json) -> list[Json]:
        prompts, outputs = [], []
        for item in request["input"]:
            if "output" in item and (call := self.calls.get(item["call_id"])):
                call.output = text_of(item["output"])
                outputs.append(call.output)
                if call.tool.name.endswith(".spawn_agent"):
                    self._last_agent = json.loads(call.output)["agent_id"]
            elif item.get("type") == "message" and item["role"] != "assistant":
                prompts.append(text_of(item["content"]))
        self.context.update(dict.fromkeys(prompts))
        response = {"id": f"resp_{uuid.uuid4().hex}"}
        self.note(prompts + outputs, "\n".join(prompts))
        fresh, output, cache_read, cache_write = self.spend()
        usage = {
            "input_tokens": fresh + cache_read + cache_write,
            "input_tokens_details": {
                "cached_tokens": cache_read,
                "cache_write_tokens": cache_write,
            },
            "output_tokens": output,
            "output_tokens_details": {"reasoning_tokens": output // 2},
            "total_tokens": fresh + cache_read + cache_write + output,
        }
        call = self.next_call("\n".join(prompts))
        items = [self._words("Next."), self._item(call)] if call else [self._words("done")]
        return [
            {"type": "response.created", "response": response},
            *({"type": "response.output_item.done", "item": item} for item in items),
            {"type": "response.completed", "response": {**response, "usage": usage}},
        ]

    def _words(self, text: str) -> Json:
        content = [{"type": "output_text", "text": text}]
        return {"type": "message", "role": "assistant", "content": content}

    def _item(self, call: Call) -> Json:
        namespace, _, name = call.tool.name.rpartition(".")
        item = {"call_id": call.id, "name": name} | ({"namespace": namespace} if namespace else {})
        if isinstance(call.tool.input, str):
            return {**item, "type": "custom_tool_call", "input": call.tool.input}
        arguments = json.dumps(call.tool.input).replace(f'"{LAST_AGENT}"', f'"{self._last_agent}"')
        return {**item, "type": "function_call", "arguments": arguments}


class CodexSession(Session):
    def __init__(self, process: Process, model: Model, approve: bool) -> None:
        super().__init__(process, model, approve)
        self._request_ids = itertools.count()
        self._turn: Json | None = None
        self.request("initialize", {"clientInfo": {"name": "syntaur-tests", "version": "0"}})
        process.send({"method": "initialized"})

    def request(self, method: str, params: Json) -> Json:
        request_id = next(self._request_ids)
        self.process.send({"id": request_id, "method": method, "params": params})
        while "method" in (message := self.process.receive()):
            self.handle(message)
        assert "result" in message, f"{method}: {message}"
        result: Json = message["result"]
        return result

    def say(self, prompt: str) -> None:
        self._take_turn("turn/start", {"input": [{"type": "text", "text": prompt}]})

    def clear(self) -> None:
        self.request("thread/unsubscribe", {"threadId": self.id})
        self.id = self.request("thread/start", {"sessionStartSource": "clear"})["thread"]["id"]

    def fork_unsaved(self) -> None:
        """Go on in a fork that has no transcript, while its parent stays open."""
        fork = {"threadId": self.id, "ephemeral": True, "excludeTurns": True}
        self.id = self.request("thread/fork", fork)["thread"]["id"]

    def compact(self) -> None:
        self._take_turn("thread/compact/start", {})

    def _take_turn(self, method: str, params: Json) -> None:
        self._turn = None
        self.request(method, {"threadId": self.id, **params})
        while self._turn is None:
            self.handle(self.process.receive())
        assert self._turn["status"] == "completed", self._turn

    def handle(self, message: Json) -> None:
        match message:
            case {"method": method, "id": request_id, "params": params}:
                assert method.endswith("/requestApproval"), message
                decision = "accept" if self.is_approved(params["itemId"]) else "decline"
                self.process.send({"id": request_id, "result": {"decision": decision}})
            case {"method": "hook/completed", "params": {"run": run}}:
                failed = run["status"] not in ("completed", "blocked")
                event = run["eventName"][0].upper() + run["eventName"][1:]
                self.hook_runs.append(HookRun(event, failed, json.dumps(run)))
                self.notices += [e["text"] for e in run["entries"] if e["kind"] == "warning"]
            case {"method": "turn/completed", "params": params} if params["threadId"] == self.id:
                self._turn = params["turn"]

    def skills(self) -> set[str]:
        lines = self.context().splitlines()
        return {line.split()[1].rstrip(":") for line in lines if line.endswith("/SKILL.md)")}


class Codex(Host):
    name = "codex"
    install_command = "install-codex-plugin"
    config_variable = "CODEX_HOME"
    settings_name = "config.toml"
    model_type = ResponsesModel
    _launcher: Sequence[str] = ()

    def __init__(self, world: World) -> None:
        super().__init__(world)
        # A terminal sets this. Without it, bash in the sandbox takes itself for remote, and skips
        # BASH_ENV.
        world.env["SHLVL"] = "1"

    def executable(self) -> Path:
        vendor = NODE_MODULES / f"@openai/codex-{NPM_PLATFORM}/vendor"
        return next(vendor.glob("*/bin/codex"), vendor)

    def options(self, model: Model, cwd: Path) -> list[str]:
        """On the command line, so that config.toml holds only what a test or Syntaur put there."""
        provider = f'name="scripted",base_url="{model.url}/v1",wire_api="responses"'
        settings = [
            f"model={MODEL}",
            "model_provider=scripted",
            f"model_providers.scripted={{{provider},request_max_retries=0,stream_max_retries=0}}",
            "analytics.enabled=false",
            # A trusted project gets the `workspace-write` sandbox.
            f'projects={{"{cwd}"={{trust_level="trusted"}}}}',
        ]
        return [word for setting in settings for word in ("-c", setting)] + self.args

    def launch(self, model: Model, cwd: Path, earlier: Earlier | None) -> Process:
        command = [*self._launcher, "codex", "app-server", *self.options(model, cwd)]
        return Process(command, cwd, self.world.env)

    def use_login_shell(self, name: str) -> None:
        """Codex goes by the account and not by `SHELL`, so it alone is shown another account."""
        shell = shutil.which(name)
        assert shell, f"{name} is not on PATH"
        accounts = self.world.home.parent / "passwd"
        accounts.write_text(f"ada:x:{os.getuid()}:{os.getgid()}::{self.world.home}:{shell}\n")
        showing = 'mount --bind "$0" /etc/passwd && exec "$@"'
        self._launcher = ["unshare", "--mount", "sh", "-c", showing, str(accounts)]
        self.world.env["SHELL"] = shell

    def connect(
        self, process: Process, model: Model, approve: bool, earlier: Earlier | None
    ) -> Session:
        session = CodexSession(process, model, approve)
        method, params = "thread/start", {}
        if earlier:
            method = "thread/fork" if earlier.fork else "thread/resume"
            params = {"threadId": earlier.id}
        session.id = session.request(method, params)["thread"]["id"]
        return session

    def lift_sandbox(self) -> None:
        self.args += ["-c", "sandbox_mode=danger-full-access"]

    def exec(self, *steps: Step) -> list[Result]:
        """One turn through `codex exec`, which refuses whatever would need a prompt."""
        with closing(ResponsesModel()) as model:
            calls = model.load(steps)
            self.world.run("codex", "exec", *self.options(model, self.world.repo), "Go on.")
            return [call.result() for call in calls]

    def hooks(self) -> list[Json]:
        """The hooks that Codex has loaded, each with its `trustStatus`."""
        repo = self.world.repo
        with closing(ResponsesModel()) as model, closing(self.launch(model, repo, None)) as process:
            session = CodexSession(process, model, approve=False)
            [listing] = session.request("hooks/list", {"cwds": [str(repo)]})["data"]
            session.quit()
        assert not listing["warnings"], listing["warnings"]
        assert not listing["errors"], listing["errors"]
        hooks: list[Json] = listing["hooks"]
        return hooks

    def accept_plugin(self) -> None:
        """Store what "trust all" in the hook review stores."""
        hooks = self.hooks()
        assert hooks, "Codex has no hooks to review"
        with self.settings.open("a") as settings:
            for hook in hooks:
                definition, content = hook["currentHash"].split("/")
                settings.write(
                    f'\n[hooks.state."{hook["key"]}"]\n'
                    f'trusted_hash = "{definition}"\ntrusted_content_hash = "{content}"\n'
                )
