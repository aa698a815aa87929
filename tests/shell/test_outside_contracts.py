"""What other programs expect of Syntaur: the real pre-commit, and a server with a private CA."""

import json
import queue
import re
import shutil
import ssl
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from benches.product import Product, environment, run

REPOSITORY = Path(__file__).resolve().parents[2]
TOKEN = "gh" + "p_" + "Zk3Q9vB1xT7m" + "R4nW8cY2hL6d" + "F0sJ5gP1aE9u"
GIT = ["git", "-c", "user.name=Dev", "-c", "user.email=dev@example.com"]
PRE_COMMIT = [sys.executable, "-m", "pre_commit"]
# It is there only to end a test that would wait for ever.
DEADLINE_SECONDS = 60


def manuals_config() -> str:
    manual = (REPOSITORY / "docs/guards.md").read_text()
    return re.search(r"(# \.pre-commit-config\.yaml\n.*?)```", manual, re.DOTALL)[1]


def published_hooks() -> str:
    hooks = (REPOSITORY / ".pre-commit-hooks.yaml").read_text()
    return "repos:\n- repo: local\n  hooks:\n" + re.sub(
        "(?m)^", "  ", hooks.replace("language: rust", "language: system")
    )


def without_file_names() -> str:
    return manuals_config().replace("require_serial: true", "pass_filenames: false")


@pytest.mark.parametrize("config", [manuals_config, published_hooks, without_file_names])
def test_pre_commit_finds_a_committed_token_and_stops_a_new_one(
    product: Product, tmp_path: Path, config
):
    env, app = environment(tmp_path), tmp_path / "app"
    env["PATH"] = f"{product.folder}:{env['PATH']}"
    run([*GIT, "init", "-q", "app"], tmp_path, env)
    (app / ".pre-commit-config.yaml").write_text(config())

    def attempt(*argv: str) -> subprocess.CompletedProcess:
        return subprocess.run(argv, cwd=app, env=env, capture_output=True, text=True)

    def commit(name: str, text: str) -> int:
        (app / name).write_text(text)
        run([*GIT, "add", "-A"], app, env)
        return attempt(*GIT, "commit", "-m", "Work").returncode

    assert commit("-old.py", f"key = '{TOKEN}'\n") == 0
    everything = attempt(*PRE_COMMIT, "run", "--all-files")
    assert everything.returncode == 1
    assert "-old.py:1" in everything.stdout

    run([*PRE_COMMIT, "install"], app, env)
    assert commit("-old.py", f"key = '{TOKEN}'\nmore = 1\n") == 0
    assert commit("new.py", f"key = '{TOKEN}'\n") == 1


def test_a_webhook_behind_a_private_ca_gets_its_event(product: Product, tmp_path: Path):
    env, bodies = environment(tmp_path), queue.Queue()
    certify = [shutil.which("openssl"), "req", "-x509", "-nodes", "-newkey", "rsa:2048"]
    run([*certify, "-subj", "/CN=Test CA", "-keyout", "ca.key", "-out", "ca.pem"], tmp_path, env)
    signed = "-CA ca.pem -CAkey ca.key -subj /CN=server -keyout server.key -out server.pem"
    extensions = "-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE"
    run([*certify, *signed.split(), *extensions.split()], tmp_path, env)

    class Receiver(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            bodies.put(json.loads(self.rfile.read(int(self.headers["content-length"]))))
            self.send_response(204)
            self.end_headers()

    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "server.pem", tmp_path / "server.key")
    with HTTPServer(("127.0.0.1", 0), Receiver) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.handle_request, daemon=True).start()
        settings = tmp_path / ".config/syntaur/hooks.yaml"
        settings.parent.mkdir(parents=True)
        settings.write_text(f"notify: [{{webhook: 'https://127.0.0.1:{server.server_port}'}}]\n")
        env["SSL_CERT_FILE"] = str(tmp_path / "ca.pem")
        run(product.cli("create-assignment", "Tax", "--one-off"), tmp_path, env)
        run(product.cli("block", "tax", "--reason", "No rates"), tmp_path, env)
        assert bodies.get(timeout=DEADLINE_SECONDS)["message"] == "No rates"
