"""What the installers leave is what the hosts load, and `uninstall` takes it all back."""

import json
import tomllib
from pathlib import Path

import pytest

from rig import Claude, Codex, Host, World, Write
from rig.checks import assert_plugin_is_gone, assert_plugin_works

SKILLS = Path(__file__).parents[2] / "skills"
OWN_SETTINGS = {
    "claude": ('{\n  "permissions": {"allow": ["Bash(make *)"]}\n}\n', json.loads),
    "codex": ('[sandbox_workspace_write]\nwritable_roots = ["~/cache"]\n', tomllib.loads),
}


def test_one_setup_serves_both_hosts(claude: Claude, codex: Codex, world: World):
    codex.install()

    assert_plugin_works(claude)
    assert_plugin_works(codex)


def test_our_skills_are_listed(host: Host):
    expected = {f"syntaur:{skill.parent.name}" for skill in SKILLS.glob("*/SKILL.md")}
    assert expected

    with host.session() as session:
        session.play()

    assert expected <= session.skills()


def test_uninstall_leaves_nothing_loaded_and_takes_back_its_grants(bare_host: Host, world: World):
    host = bare_host
    settings, parse = OWN_SETTINGS[host.name]
    host.write_settings(settings)
    host.install()
    assert parse(host.settings.read_text()) != parse(settings)
    assert_plugin_works(host)

    world.syntaur("uninstall", "--yes")

    assert parse(host.settings.read_text()) == parse(settings)
    assert_plugin_is_gone(host)
    [to_store] = host.play(Write(world.assignment / "notes.md"), approve=False)
    assert to_store.prompted
    assert (world.assignment / "assignment.md").exists(), "the data stays"


def test_a_target_dir_is_loaded(bare_host: Host, world: World):
    host, target = bare_host, world.home / "my plugins/syntaur"
    world.syntaur(host.install_command, "--target-dir", target, "--yes", "--allow-store")
    host.accept_plugin()
    world.create_work()

    assert (target / "bin/syntaur-hook").exists()
    assert_plugin_works(host)

    world.syntaur("uninstall", "--yes")
    assert not target.exists()
    assert_plugin_is_gone(host)


def test_the_hosts_config_variable_is_honoured(bare_host: Host, world: World):
    host, config = bare_host, world.home / "other config"
    usual = host.config_dir
    config.mkdir()
    world.env[host.config_variable] = str(config)

    host.install()

    assert not usual.exists()
    assert_plugin_works(host)
    world.syntaur("uninstall", "--yes")
    assert_plugin_is_gone(host)


@pytest.mark.parametrize("as_marketplace", [False, True], ids=["default", "target-dir"])
def test_claude_finds_the_plugin_valid(claude: Claude, world: World, as_marketplace: bool):
    options = ["--target-dir", world.home / "my plugin"] if as_marketplace else []
    [installed] = world.report(claude.install_command, "--yes", *options)["hosts"]
    plugin = Path(installed["path"])

    # Given a folder with both manifests, the host checks only the marketplace's.
    for target in (plugin, plugin / ".claude-plugin/plugin.json"):
        report = world.run("claude", "plugin", "validate", "--strict", "--json", target)
        assert json.loads(report)["success"] is True


@pytest.mark.parametrize("root", [".", "team plugins"], ids=["personal", "elsewhere"])
def test_codex_loads_from_the_users_marketplace(codex: Codex, world: World, root: str):
    marketplace = world.home / root / ".agents/plugins/marketplace.json"
    marketplace.parent.mkdir(parents=True)
    original = '{"name": "mine", "plugins": []}\n'
    marketplace.write_text(original)
    world.syntaur(codex.install_command, "--marketplace-path", marketplace, "--yes")
    codex.accept_plugin()
    world.create_work()

    listing = json.loads(world.run("codex", "plugin", "list", "--json"))
    assert [plugin["pluginId"] for plugin in listing["installed"]] == ["syntaur@mine"]
    assert_plugin_works(codex)

    world.syntaur("uninstall", "--yes")
    assert marketplace.read_text() == original
    assert_plugin_is_gone(codex)
