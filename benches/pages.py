"""Time the dashboard's pages in Chromium: a large diff, and the first load of the others.

It needs `chromium` on PATH, and Playwright from tests/hosts/requirements.txt.
"""

import argparse
import shutil
import statistics
import time
from contextlib import ExitStack
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

from benches.dashboard import Server, serving
from benches.make_store import make_missions
from benches.product import Product, add_bin_option, environment, run, scratch
from benches.timing import print_table, rounds

FILES, LINES = 300, 20_000
REVIEW = "/missions/shop/assignments/big/review"
# Each page, and what is on it once it can be used.
FIRST_LOADS = {"/": ".need", "/assignments": ".card", "/missions": ".mission-row"}
BYTES_FETCHED = """performance.getEntriesByType("resource")
    .reduce((sum, entry) => sum + entry.encodedBodySize, 0)"""
# A fast turn of the wheel, for 600 frames. It gives how long each took.
SCROLL = """async () => {
    const main = document.getElementById("main");
    const frame = () => new Promise(requestAnimationFrame);
    const times = [];
    for (let last = await frame(); times.length < 600; ) {
        main.scrollTop += 100;
        const now = await frame();
        times.push(now - last);
        last = now;
    }
    return times;
}"""


def write_sources(folder: Path, limit: int) -> None:
    """Between two values of `limit`, `LINES` lines are removed or added in all."""
    changed = -(-LINES // FILES // 2)
    for number in range(FILES):
        functions = (
            f"export function total{at}(cart: Cart): number {{\n"
            f'  return clamp(cart.lines.length * {at}, {limit}, "cents"); // A cap.\n}}\n'
            for at in range(changed)
        )
        (folder / f"part{number:03}.ts").write_text("".join(functions))


def hand_in_large_change(product: Product, home: Path) -> None:
    app, env = home / "app", environment(home)
    worktree = app / ".syntaur/worktrees/big"
    app.mkdir()
    (home / ".gitconfig").write_text("[user]\nname = Dev\nemail = dev@example.com\n")

    def commit(folder: Path, limit: int) -> None:
        write_sources(folder, limit)
        for words in (["add", "-A"], ["commit", "-qm", f"Cap at {limit}"]):
            run(["git", *words], folder, env)

    run(["git", "init", "-qb", "main"], app, env)
    commit(app, 10)
    for line in ("create-mission Shop", "create-assignment Big --mission shop"):
        run(product.cli(*line.split()), app, env)
    run(product.cli("grab", "shop/big", "--worktree"), app, env)
    commit(worktree, 25)
    run(product.cli("review", "shop/big"), app, env)


def load(browser: Browser, server: Server, path: str, selector: str) -> tuple[Page, float]:
    """Open a page with an empty cache, and give the milliseconds until `selector` is painted."""
    page = browser.new_page(viewport={"width": 1280, "height": 800})
    start = time.perf_counter()
    page.goto(f"http://127.0.0.1:{server.port}{path}?token={server.token}", wait_until="commit")
    page.wait_for_function("(it) => document.querySelector(it)", arg=selector)
    page.evaluate("new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)))")
    return page, (time.perf_counter() - start) * 1000


def first_loads(
    browser: Browser, servers: list[Server], path: str, selector: str, runs: int
) -> list[str]:
    """The servers take turns, so that other work on the machine slows each alike."""
    times: dict[Server, list[float]] = {server: [] for server in servers}
    sizes = {}
    for _ in range(runs):
        for server in servers:
            page, took = load(browser, server, path, selector)
            times[server].append(took)
            page.wait_for_load_state("networkidle")
            sizes[server] = page.evaluate(BYTES_FETCHED)
            page.close()
    return [f"{statistics.median(times[it]):,.0f} ms, {sizes[it] / 1000:,.0f} kB" for it in servers]


def scrolling(browser: Browser, server: Server) -> str:
    page, _ = load(browser, server, REVIEW, ".code .word")
    frames = page.evaluate(SCROLL)
    page.close()
    median, slow = statistics.median(frames), statistics.quantiles(frames, n=100)[94]
    return f"{median:.0f} ms; 95 in 100 within {slow:.0f} ms; the longest {max(frames):.0f} ms"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_bin_option(parser)
    parser.add_argument("--runs", type=rounds, default=11, help="of each page (default: 11)")
    parser.add_argument(
        "--beside",
        type=lambda folder: Product(Path(folder).resolve()),
        metavar="DIR",
        help="an earlier build, whose first loads are timed too",
    )
    args = parser.parse_args()
    products = [args.product, *filter(None, [args.beside])]
    with scratch() as home, sync_playwright() as playwright, ExitStack() as stack:
        run(args.product.cli("init"), home, environment(home))
        make_missions(home / ".syntaur/missions", 5_000)
        hand_in_large_change(args.product, home)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        servers = [stack.enter_context(serving(product, home)) for product in products]
        for server in servers:
            server.get("/api/overview")
        rows = [
            [f"first load of {path}", *first_loads(browser, servers, path, selector, args.runs)]
            for path, selector in FIRST_LOADS.items()
        ]
        [diff] = first_loads(browser, servers[:1], REVIEW, ".code .word", args.runs)
        frames = scrolling(browser, servers[0])
    print_table(["Median, at 5,000 assignments", *(str(it.folder) for it in products)], rows)
    print(f"A diff of {FILES} files and {LINES:,} lines, until it is coloured: {diff}")
    print(f"A frame, while that is scrolled: {frames}")


if __name__ == "__main__":
    main()
