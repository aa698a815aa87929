"""The hook reads a command as the shell does that the host really starts."""

import pytest

from rig import SLUG, Host, Shell, World


@pytest.mark.parametrize(
    "variables",
    [
        {"SHELL": "/bin/bash"},
        {"SHELL": "/usr/bin/zsh"},
        {"SHELL": "/usr/bin/fish"},
        {"SHELL": ""},
        {"SHELL": "/bin/bash", "CLAUDE_CODE_SHELL": "/usr/bin/zsh"},
    ],
    ids=str,
)
def test_an_array_counts_as_in_the_hosts_shell(variables: dict[str, str], host: Host, world: World):
    world.env |= variables
    world.syntaur("grab", SLUG)

    # In zsh the first element has the index 1, and in bash the second has.
    _, in_zsh_inside, in_bash_inside = host.play(
        Shell('printf %s "$ZSH_VERSION" > version'),
        Shell("a=(zsh ../other-repo/a); touch ${a[1]}"),
        Shell("a=(../other-repo/a bash); touch ${a[1]}"),
    )

    is_zsh = bool((world.repo / "version").read_text())
    assert (world.repo / ("zsh" if is_zsh else "bash")).exists()
    assert "boundaries/outside" in (in_bash_inside if is_zsh else in_zsh_inside).output
    assert not (world.other_repo / "a").exists()
