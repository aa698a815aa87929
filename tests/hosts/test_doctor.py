"""`doctor` agrees with the real hosts about whether anything is enforced."""

import json
import subprocess
from pathlib import Path

from rig import SLUG, Claude, Codex, Host, Shell, World, Write
from rig.checks import assert_bounded
from rig.world import TIMEOUT_SECONDS


def problems(world: World, *flags: str) -> str:
    """Each problem with its fix, after checking that the exit status agrees."""
    done = subprocess.run(
        ["syntaur", "doctor", "--json", *flags],
        cwd=world.repo,
        env=world.env,
        capture_output=True,
        text=True,
        timeout=TIMEOUT_SECONDS,
        check=False,
    )
    checks = json.loads(done.stdout)["checks"]
    assert not [check for check in checks if "unknown" in check["message"]]
    found = [f"{c['message']}: {c['fix']}" for c in checks if c["status"] == "problem"]
    assert done.returncode == (1 if found else 0)
    return "\n".join(found)


def running_copy(host: Host) -> Path:
    pattern = "skills/syntaur" if host.name == "claude" else "plugins/cache/syntaur/syntaur/*"
    [folder] = host.config_dir.glob(pattern)
    return folder


def assert_nothing_is_enforced(host: Host) -> None:
    world = host.world
    world.syntaur("grab", SLUG)
    host.play(Write(world.other_repo / "free.txt"))
    assert (world.other_repo / "free.txt").exists()


def test_a_sound_install_passes(host: Host, world: World):
    assert problems(world) == ""
    assert "it loads" in world.syntaur("doctor")


def test_a_target_dir_passes(bare_host: Host, world: World):
    target = world.home / "my plugins/syntaur"
    world.syntaur(bare_host.install_command, "--target-dir", target, "--yes", "--allow-store")
    bare_host.accept_plugin()

    assert problems(world) == ""


def test_a_deleted_hook_executable_is_caught_and_mended(host: Host, world: World):
    (running_copy(host) / "bin/syntaur-hook").unlink()

    assert "bin/syntaur-hook is missing" in problems(world)

    assert problems(world, "--fix") == "", "the same bytes have Codex's trust again"
    world.syntaur("grab", SLUG)
    with host.session() as session:
        assert_bounded(session, world.repo, world.other_repo)


def test_an_outdated_plugin_is_caught_and_mended(host: Host, world: World):
    marker = running_copy(host) / ".syntaur-install.json"
    marker.write_text(json.dumps(json.loads(marker.read_text()) | {"packageVersion": "0.1.9"}))

    assert "outdated: it is from Syntaur 0.1.9" in problems(world)

    world.syntaur("setup", "--yes")
    assert problems(world) == ""


def test_disable_all_hooks_is_caught(claude: Claude, world: World):
    claude.install()
    settings = world.repo / ".claude/settings.local.json"
    settings.parent.mkdir()
    settings.write_text('{"disableAllHooks": true}')

    found = problems(world, "--fix")

    assert "`disableAllHooks` is set" in found
    assert str(settings) in found
    assert_nothing_is_enforced(claude)


def test_a_disabled_plugin_is_caught(claude: Claude, world: World):
    claude.install()
    world.run("claude", "plugin", "disable", "syntaur@skills-dir")

    assert "the plugin is disabled" in problems(world)
    assert_nothing_is_enforced(claude)


def test_untrusted_codex_hooks_are_caught_and_never_trusted_for_the_user(
    codex: Codex, world: World
):
    world.syntaur("setup", "--yes", "--allow-store")
    world.create_work()

    assert "untrusted hooks" in problems(world, "--fix")
    assert_nothing_is_enforced(codex)

    codex.accept_plugin()
    assert problems(world) == ""
    (running_copy(codex) / "extra.txt").touch()
    assert "untrusted hooks" in problems(world)


def test_a_store_that_codexs_sandbox_closes_is_caught_inside_and_out(codex: Codex, world: World):
    world.syntaur("setup", "--yes")
    codex.accept_plugin()

    [inside] = codex.exec(Shell("syntaur doctor"))

    assert f"{world.store} cannot be written from here" in inside.output
    assert "--allow-store" in problems(world)
