"""`merge --pr`, with the real `gh` and a stand-in for GitHub on loopback."""

import json
import threading
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, HTTPServer

from benches.product import Product, environment, run, scratch

ADDRESS = "http://github.localhost/shop/app/pull/7"
PLAN = "# Shop\n## Tax\nAdd `tax` to $PRICE.\n- [ ] It rounds\n"


def github(opened):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if "createPullRequest" in request["query"]:
                opened.append(request["variables"]["input"])
                data = {"createPullRequest": {"pullRequest": {"id": "P", "url": ADDRESS}}}
            elif "pullRequests(" in request["query"]:
                known = [it | {"url": ADDRESS, "state": "OPEN"} for it in opened]
                data = {"repository": {"pullRequests": {"nodes": known}}}
            else:
                repository = {"id": "R", "name": "app", "owner": {"login": "shop"}}
                repository |= {"viewerPermission": "WRITE", "defaultBranchRef": {"name": "main"}}
                data = {"repository": repository, "repo_000": repository}
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps({"data": data}).encode())

    server = HTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server


def test_the_branch_is_pushed_and_one_pull_request_is_opened(product: Product):
    opened = []
    with ExitStack() as stack:
        home, server = stack.enter_context(scratch()), stack.enter_context(github(opened))
        stack.callback(server.shutdown)
        env = environment(home) | {"GH_HOST": "github.localhost", "GH_TOKEN": "dummy"}
        proxy = f"http://127.0.0.1:{server.server_port}"
        env |= {"HTTP_PROXY": proxy, "HTTPS_PROXY": proxy, "GH_NO_UPDATE_NOTIFIER": "1"}
        env["PATH"] = f"{product.folder}:{env['PATH']}"
        (home / "plan.md").write_text(PLAN)
        script = """
            git config --global user.name Dev; git config --global user.email dev@example.com
            git init -q --bare remote.git; git init -q -b main app; cd app
            git commit -qm start --allow-empty
            git remote add origin http://github.localhost/shop/app.git
            git remote set-url --push origin ~/remote.git
            syntaur create-mission --from ../plan.md; syntaur grab tax --worktree
            cd .syntaur/worktrees/tax; touch tax.txt; git add .; git commit -qm tax
            syntaur criteria tick 1; syntaur handoff --summary 'Half goes up.'; syntaur review
            cd ~/app; syntaur merge tax --pr; syntaur merge tax --pr
            syntaur complete tax; syntaur merge --all; test ! -e tax.txt
        """
        printed = run(["bash", "-euc", script], home, env)
        pushed = run(["git", "-C", "remote.git", "ls-tree", "syntaur/shop/tax"], home, env)
        record = (home / ".syntaur/missions/shop/assignments/tax/assignment.md").read_text()

    [request] = opened
    assert (request["title"], request["baseRefName"]) == ("Tax", "main")
    assert request["headRefName"] == "syntaur/shop/tax"
    for part in ("Add `tax` to $PRICE.", "- [x] It rounds", "Half goes up."):
        assert part in request["body"]
    assert "tax.txt" in pushed
    assert printed.count(ADDRESS) == 2
    assert ADDRESS in record
