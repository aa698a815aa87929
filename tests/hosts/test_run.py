"""`syntaur run` drives the real hosts."""

import pytest

from rig import Shell, World, Write
from rig.model import ApiError
from rig.runs import END_TURN, crew_of, rate_limit

PLAN = """
## Left
## Right
## Crash
## Ask
## Show
## Limit
## After
Depends on: Show
## Last
Depends on: Left, Right, Crash, Ask, After, Limit
"""
COMMIT = "git add -A && git commit -qm work"
COMPLETE = Shell(f"{COMMIT} && syntaur complete")
LISTEN = "import socket; socket.create_server(('127.0.0.1', 0))"
each_host = pytest.mark.parametrize("name", ["claude", "codex", "opencode1", "opencode2"])


def named(events, name):
    return [event for event in events if event["event"] == name]


@each_host
def test_a_graph_of_eight_ends_as_it_should(world: World, name: str):
    with crew_of(world, name) as crew:
        world.trust({"before-complete": [{"run": ["python3", "-c", LISTEN]}]})
        crew.plan(PLAN)
        for slug in ("left", "right"):
            resolve = Shell("git merge syntaur-mission/shop; echo both >src/lib.txt")
            change = Shell(f"echo {slug} >src/lib.txt")
            crew.script(slug, change, COMPLETE, END_TURN, resolve, COMPLETE)
        crew.script("crash", Write("crash.txt"), lambda: crew.crash("crash"), COMPLETE)
        crew.script("ask", Shell("syntaur ask Which"), END_TURN, Write("ask.txt"), COMPLETE)
        crew.script("show", Write("show.txt"), Shell(f"{COMMIT} && syntaur review"))
        crew.script("limit", Write("limit.txt"), rate_limit, COMPLETE)
        crew.script("after", Shell("cp show.txt after.txt"), COMPLETE)
        stray = world.other_repo / "stray.txt"
        (world.home / "tool.py").write_text(f"open({str(stray)!r}, 'w')")
        escape = Shell("python3 ~/tool.py")
        crew.script("last", Shell("cat *.txt >all"), COMPLETE, escape)
        main = world.run("git", "rev-parse", "main")

        code, events = crew.run("--agents", "6", "--attempts", "2")
        left = {item["slug"]: item["reason"] for item in events[-1]["left"]}
        waiting = {"after": "waits-for", "last": "waits-for"}
        assert (code, left) == (1, {"ask": "question", "show": "review"} | waiting)
        [conflict] = named(events, "sent-back")
        assert "conflicts with syntaur-mission/shop" in crew.heard[conflict["slug"]]
        resumed = {event["slug"] for event in named(events, "started") if event["isResumed"]}
        assert resumed >= {conflict["slug"], "crash"}
        assert [event["slug"] for event in named(events, "retrying")] == ["crash"]
        assert "killed by signal 9" in crew.heard["crash"]
        # OpenCode always waits for a rate limit by itself.
        assert named(events, "paused") or name.startswith("opencode")

        world.syntaur("answer", "--assignment", "ask", "The blue one")
        world.syntaur("complete", "show")
        code, events = crew.run()
        assert (code, events[-1]["merged"]) == (0, 8)
        assert events[-1]["spend"]["tokens"] > 0
        assert "The blue one" in crew.heard["ask"]

    assert not stray.exists()
    assert world.run("git", "rev-parse", "main") == main
    assert "+both" in world.syntaur("diff", "--mission", "shop")
    world.syntaur("merge", "--mission", "shop")
    assert (world.repo / "all").read_text().count("\n") == 5
    assert world.report("attention") == []


@pytest.mark.parametrize("name", ["claude", "codex"])
def test_a_host_without_the_hook_stops_the_run(world: World, name: str):
    with crew_of(world, name, has_hook=False) as crew:
        crew.plan("## Tax\n## Cart\n")
        for slug in ("tax", "cart"):
            crew.script(slug, *[Shell("sleep 1")] * 50)
        code, events = crew.run("--agents", "1")
    assert (code, len(named(events, "started"))) == (1, 1)
    assert "hook did not run" in events[-1]["halt"]["cause"]
    assert "syntaur install" in events[-1]["halt"]["fix"]


@each_host
def test_a_refused_login_stops_the_run_and_costs_no_attempt(world: World, name: str):
    def refuse():
        raise ApiError(401, "authentication_error", "Invalid API key")

    with crew_of(world, name) as crew:
        crew.plan("## Tax\n")
        crew.script("tax", *[refuse] * 20)
        code, events = crew.run("--attempts", "1")
    assert (code, events[-1]["left"][0]["reason"]) == (1, "not-reached")
    assert "cannot work" in events[-1]["halt"]["cause"]


@each_host
def test_a_limit_stops_an_agent_that_would_go_on(world: World, name: str):
    with crew_of(world, name) as crew:
        crew.plan("## Tax\n## Cart\n")
        scripts = [crew.script(it, *[Shell("sleep 0.3")] * 60) for it in ("tax", "cart")]
        code, events = crew.run("--agents", "1", "--max-cost", "0.001")
    assert (code, events[-1]["halt"]["type"]) == (1, "limit")
    [started] = named(events, "started")
    assert "the run is stopping" in crew.heard[started["slug"]]
    assert sum(call.output is not None for calls in scripts for call in calls) <= 7


def test_without_the_fence_claude_code_works_in_its_own_sandbox(world: World):
    with crew_of(world, "claude") as crew:
        world.trust({"guards": {"fence": "off"}})
        crew.plan("## Tax\n")
        finish = Shell("git commit -qm work && syntaur complete")
        crew.script("tax", Shell("echo $SANDBOX_RUNTIME >tax.txt && git add tax.txt"), finish)
        assert crew.run("--attempts", "1")[0] == 0
    assert world.run("git", "show", "syntaur-mission/shop:tax.txt") == "1\n"
