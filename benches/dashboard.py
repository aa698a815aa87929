"""Time the dashboard on synthetic stores whose missions hold 100 assignments each. Linux only.

Each request, on a new connection and read to its end, is set against `find` and `cat` reading
every assignment.md.
"""

import argparse
import http.client
import json
import os
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from benches.make_store import make_missions
from benches.product import Product, add_bin_option, command, environment, run, scratch
from benches.timing import WARM_UP_ROUNDS, Job, print_table, rounds, summarise, time_once

FIND = "find … -exec cat {} +"
PATHS = ["/api/overview", "/api/assignments", "/api/board", "/api/attention", "/api/missions"]
PATHS += ["/api/attention/branches", "/api/search?q=cart"]
IDLE_SECONDS = 5


@dataclass(frozen=True)
class Server:
    pid: int
    port: int
    token: str

    def get(self, path: str) -> bytes:
        with closing(http.client.HTTPConnection("127.0.0.1", self.port)) as connection:
            connection.request("GET", path, headers={"Authorization": f"Bearer {self.token}"})
            response = connection.getresponse()
            if response.status != 200:
                raise SystemExit(f"{path} answered {response.status}")
            return response.read()

    def subscribe(self) -> socket.socket:
        channel = socket.create_connection(("127.0.0.1", self.port), timeout=30)
        channel.sendall(
            f"GET /ws HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer {self.token}\r\n"
            "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
            "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n".encode()
        )
        wait_for(channel, b"connected")
        return channel

    def peak_megabytes(self) -> float:
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6

    def cpu_milliseconds(self) -> float:
        fields = Path(f"/proc/{self.pid}/stat").read_text().rsplit(")", 1)[1].split()
        return (int(fields[11]) + int(fields[12])) * 1000 / os.sysconf("SC_CLK_TCK")


@contextmanager
def serving(product: Product, home: Path) -> Iterator[Server]:
    argv = product.cli("dashboard", "--no-open", "--port", "0")
    env = environment(home) | {"TMUX_TMPDIR": str(home)}
    with subprocess.Popen(argv, cwd=home, env=env, stdout=subprocess.PIPE) as process:
        try:
            if process.stdout is None or not process.stdout.readline():
                raise SystemExit("the dashboard did not start")
            address = json.loads(run(product.cli("dashboard", "--print-url", "--json"), home, env))
            yield Server(process.pid, address["port"], address["token"])
        finally:
            process.terminate()


def wait_for(channel: socket.socket, word: bytes) -> None:
    received = b""
    while word not in received:
        if not (more := channel.recv(4096)):
            raise SystemExit("the dashboard closed /ws")
        received += more


def milliseconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return (time.perf_counter() - start) * 1000


def edit_and_see(server: Server, channel: socket.socket, file: Path) -> None:
    """Save a file as an editor would, and fetch the board when /ws says so, as its page does."""
    with file.open("a") as text:
        text.write("\n")
    wait_for(channel, b"assignment-updated")
    server.get("/api/board")


def measure(product: Product, home: Path, size: int, count: int) -> dict[str, str]:
    missions = home / ".syntaur/missions"
    run(product.cli("init"), home, environment(home))
    edited = next(make_missions(missions, size).glob("assignments/*/assignment.md"))
    os.sync()
    find = command(["find", str(missions), "-name", "assignment.md", "-exec", "cat", "{}", "+"])
    start = time.perf_counter()
    with serving(product, home) as server, server.subscribe() as channel:
        server.get("/api/overview")
        start_up = (time.perf_counter() - start) * 1000
        if (listed := len(json.loads(server.get("/api/assignments"))["assignments"])) != size:
            raise SystemExit(f"the dashboard lists {listed} of {size} assignments")

        actions: dict[str, Callable[[], object]] = {
            FIND: partial(time_once, Job(find), environment(home)),
            **{path: partial(server.get, path) for path in PATHS},
            "an edit, until the board has it": partial(edit_and_see, server, channel, edited),
        }
        samples = [
            {name: milliseconds(action) for name, action in actions.items()}
            for _ in range(WARM_UP_ROUNDS + count)
        ][WARM_UP_ROUNDS:]
        times = {name: summarise([sample[name] for sample in samples]) for name in actions}

        busy = server.cpu_milliseconds()
        time.sleep(IDLE_SECONDS)
        return {name: timing.beside(times[FIND]) for name, timing in times.items()} | {
            "start, until the first answer": f"{start_up:,.0f}",
            f"CPU in {IDLE_SECONDS} idle seconds": f"{server.cpu_milliseconds() - busy:.0f}",
            "peak resident memory, in MB": f"{server.peak_megabytes():.0f}",
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_bin_option(parser)
    parser.add_argument("--sizes", nargs="+", type=int, default=[5_000, 50_000])
    parser.add_argument("--runs", type=rounds, default=20, help="of each request (default: 20)")
    args = parser.parse_args()
    columns = []
    for size in args.sizes:
        with scratch() as home:
            columns.append(measure(args.product, home, size, args.runs))
    print_table(
        ["Milliseconds", *(f"{size:,} assignments" for size in args.sizes)],
        [[name, *(column[name] for column in columns)] for name in columns[0]],
    )


if __name__ == "__main__":
    main()
