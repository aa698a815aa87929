//! Formatters and linters, which rewrite the files that they are given.

use super::When::{self, With, Without};
use super::Writes::{By, Rewrites};
use super::{Program, row};
use crate::shell::Shell;
use crate::shell::options::Options;

const CHECKING: When = Without("--check --diff --check-only -c --dry-run --print-config");
const LINTER_VALUED: &str =
    "-c -f --config --ext --format --ignore-path --ignore-pattern --max-warnings --rule";

#[rustfmt::skip]
pub const TABLE: &[Program] = &[
    row("prettier",
        "--config --ignore-path --parser --plugin --log-level --tab-width --print-width \
         --trailing-comma --cache-location",
        Rewrites(With("-w --write")), &[
        (
            "npx -y prettier@3 --config ../rc --write a.txt '../old/**/*.ts'",
            "write a.txt, write ../old/?",
        ),
        ("prettier --check ../old", ""),
    ]),
    row("eslint stylelint", LINTER_VALUED, By(scripted_linter), &[
        ("pnpm exec eslint --fix -c ../rc src", "write src/?"),
    ]),
    row("markdownlint oxlint", LINTER_VALUED, Rewrites(With("--fix")), &[
        ("oxlint ../old; oxlint --fix src", "write src/?"),
    ]),
    row("rustfmt", "--edition --config --config-path --emit", By(rustfmt), &[
        ("rustfmt --edition 2024 ../old/a.rs; rustfmt --emit stdout a.txt", "write ../old/a.rs"),
    ]),
    row("black isort stylua dos2unix unix2dos swiftformat mdformat",
        "-l -t --line-length --target-version --config --settings-path --profile --exclude \
         --extend-exclude --include --skip --stdin-filename --config-path",
        Rewrites(CHECKING), &[
        ("black -l 99 src; isort --diff ../old", "write src/?"),
    ]),
    row("gofmt goimports gofumpt shfmt", "-r -i -ln -local -tags", Rewrites(With("-w --write")), &[
        ("gofmt -s -w ../old/...", "write ../old/?")
    ]),
    row("clang-format autopep8 yapf autoflake",
        "-style --style -lines -assume-filename -sort-includes --max-line-length --lines \
         --assume-filename --fallback-style --offset --length",
        Rewrites(With("-i --in-place")), &[
        ("clang-format -style=file a.txt; clang-format -i a.txt", "write a.txt"),
    ]),
    row("rubocop standardrb",
        "-c --config --only --except",
        Rewrites(With("-a -A --autocorrect --autocorrect-all --fix")), &[
        ("rubocop -A src", "write src/?"),
    ]),
    row("ruff biome taplo dprint",
        "--config --config-path --select --ignore --extend-select --exclude --extend-exclude \
         --stdin-filename --cache-dir --line-length --target-version --output-format",
        By(with_verb), &[
        ("ruff format src; ruff check ../old", "write src/?"),
        ("uv run ruff check --select I --fix a.txt", "write a.txt"),
        ("biome format ../old; biome check --write src", "write src/?"),
    ]),
];

/// Its configuration is a script of the project's own.
fn scripted_linter(shell: &mut Shell, options: &Options) {
    shell.rewrite(options, With("--fix"));
    shell.lose_sight();
}

fn rustfmt(shell: &mut Shell, options: &Options) {
    if options.value("--emit").is_none_or(|emit| emit == "files") {
        shell.rewrite(options, CHECKING);
    }
}

fn with_verb(shell: &mut Shell, options: &Options) {
    let verb = options.operands.first().copied().unwrap_or_default();
    let formats = ["format", "fmt"].contains(&verb) && shell.program_name() != "biome";
    let when = if formats { CHECKING } else { With("--fix --fix-only --write --apply") };
    let mut files = options.without_verb();
    if files.operands.is_empty() && !options.has("--stdin-filename") {
        files.operands.push(".");
    }
    shell.rewrite(&files, when);
}
