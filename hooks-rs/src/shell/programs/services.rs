//! Clients of servers and daemons, whose subcommands mostly leave the files here alone.

use super::Writes::{By, Nothing, Verbs};
use super::{Program, row};
use crate::shell::Shell;
use crate::shell::options::Options;

const DOCKER_QUERIES: &str = "ps ls logs images inspect version info top stats port history";

#[rustfmt::skip]
pub const TABLE: &[Program] = &[
    row("docker podman docker-compose",
        "+ -H -c -f -p --host --context --file --project-name --profile --env-file",
        Verbs(&[
            (DOCKER_QUERIES, Nothing),
            ("compose container image network volume context", Verbs(&[(DOCKER_QUERIES, Nothing)])),
        ]), &[
        ("docker compose -f x.yml logs web; docker ps -a", ""),
    ]),
    row("kubectl", "+ -n --namespace --context --kubeconfig",
        Verbs(&[("get describe logs top explain version events api-resources", Nothing)]), &[
        ("kubectl -n web get pods -o json", ""),
    ]),
    row("systemctl launchctl", "+",
        Verbs(&[("status show cat is-active is-enabled list-units list print", Nothing)]), &[
        ("systemctl --user status x", ""),
    ]),
    row("tmux", "+ -L -S -f",
        Verbs(&[(
            "ls list-sessions list-windows list-panes list-clients capture-pane capturep \
             display-message display has-session has show-options",
            By(tmux_query),
        )]), &[
        ("tmux capture-pane -pt work", ""),
    ]),
    row("workmux", "+", Verbs(&[("list ls status capture wait path", Nothing)]), &[
        ("workmux list", ""),
    ]),
    row("bd", "+ --db --actor",
        Verbs(&[
            ("list show search ready blocked stale status stats count info version", Nothing),
            ("dep", Verbs(&[("tree cycles list", Nothing)])),
        ]), &[
        ("bd ready --json", ""),
    ]),
    row("defaults", "+ -host", Verbs(&[("read read-type domains find", Nothing)]), &[
        ("defaults read -g", ""),
    ]),
    row("claude codex opencode make rustc java gcc clang cmake terraform", "+", Verbs(&[]), &[
        ("make --version", ""),
    ]),
];

/// Another command may follow a `;`, and a format may hold one as `#(...)`.
fn tmux_query(shell: &mut Shell, options: &Options) {
    if options.all.iter().any(|arg| arg.ends_with(';') || arg.contains("#(")) {
        shell.lose_sight();
    }
}
