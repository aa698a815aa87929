"""The commands of docs/dashboard.md, in order, with real tmux and curl."""

import json
import os
import re
import shlex
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from benches.product import Product, environment, run, scratch

PAGE = Path(__file__).resolve().parents[2] / "docs/dashboard.md"


@contextmanager
def serving(argv: list[str], home: Path, env: dict[str, str]) -> Iterator[dict]:
    """It takes a free port in place of the page's."""
    argv = [word for word in argv if word not in ("--port", "5000")] + ["--port", "0", "--json"]
    with subprocess.Popen(argv, cwd=home, env=env, stdout=subprocess.PIPE, text=True) as server:
        try:
            printed = ""
            while not printed.endswith("}\n"):
                printed += next(server.stdout)
            yield json.loads(printed)
        finally:
            server.terminate()


def test_each_command_does_what_its_comment_says(product: Product):
    blocks = re.findall(r"^```sh\n(.*?)^```", PAGE.read_text(), re.MULTILINE | re.DOTALL)
    with ExitStack() as stack:
        home = stack.enter_context(scratch())
        env = environment(home) | {"TMUX_TMPDIR": str(home)}
        env["PATH"] = f"{home}:{product.folder}:{env['PATH']}"
        browser = home / "xdg-open"
        browser.write_text("#!/bin/sh\nexec timeout 60 tee ~/opened <<END\n$1\nEND\n")
        os.mkfifo(home / "opened")
        browser.chmod(0o755)
        run(product.cli("create-mission", "Billing"), home, env)
        run(["tmux", "new-session", "-d", "-s", "shop-dev", "cat"], home, env)
        stack.callback(run, ["tmux", "kill-session", "-t", "shop-dev"], home, env)

        servers, script = [], []
        for line in "".join(blocks).splitlines():
            if line.startswith("syntaur dashboard") and "--print-url" not in line:
                argv = shlex.split(line, comments=True)
                servers.append(stack.enter_context(serving(argv, home, env)))
            else:
                script.append(line.replace(":4800", f":{servers[-1]['port']}"))
        printed = run(["bash", "-euc", "\n".join(script)], home, env)

        assert printed.startswith(servers[-1]["url"])
        assert "shop-dev" in printed
        assert '"title":"Billing"' in printed
        assert run(["timeout", "60", "cat", "opened"], home, env) == servers[0]["url"] + "\n"
        assert not (home / ".syntaur/servers/shop-dev.md").exists()
