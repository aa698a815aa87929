//! Compilers and package managers. A subcommand that can run the project's own code, as a test, a
//! script or a build step does, is left out, and so stays unchecked.

mod go;
mod installs;

use super::Writes::{By, Inspects, Nothing, Runs, Verbs, Wraps};
use super::{Program, formatters, row};
use crate::effects::{Change, holes};
use crate::shell::Shell;
use crate::shell::options::Options;

const NODE_QUERIES: &str =
    "ls list ll view info show why outdated search whoami ping root prefix bin help";
const NODE_INSTALLS: &str = "install i add uninstall remove rm un update up upgrade";
const QUERIES: (&str, super::Writes) = ("get list ls", Nothing);

#[rustfmt::skip]
pub const TABLE: &[Program] = &[
    row("go", go::VALUED, go::VERBS, &[
        ("go vet ./...; go env GOPATH; go mod graph; cd ../old; go build -mod=mod ./...", ""),
        ("go build -o ../x ./cmd; go test -json -coverprofile=y ./...", "write ../x, write y"),
        ("go build; go build ./src", "write app"),
        ("go -C ../old mod tidy; go fmt ./src/...", "write ../old/?, write src/?"),
        ("go install x@latest; GOBIN=$PWD/bin go install .", "write ../go/bin/?, write bin/?"),
    ]),
    row("cargo", "+ -C -p -Z --package --manifest-path --root --config --color", Verbs(&[
        ("search info version help locate-project pkgid metadata tree", Nothing),
        ("fmt add remove rm update generate-lockfile", By(change_project)),
        ("install uninstall", By(installs::cargo)),
    ]), &[
        ("cargo fmt --all -- --check; cargo tree; cargo install --list", ""),
        ("cd ../old; cargo add serde", "write ../old/?"),
        ("cargo install x; cargo install --root t x", "write ../.cargo/bin/?, write t/bin/?"),
    ]),
    row("rustup", "+", Verbs(&[
        ("show which check", Nothing),
        ("toolchain target component", Verbs(&[QUERIES])),
    ]), &[("rustup target list", "")]),
    row("npm", "+ -p -w --package --workspace --prefix --location --registry", Verbs(&[
        (NODE_QUERIES, Nothing),
        ("config owner pkg dist-tag", Verbs(&[QUERIES])),
        ("exec x", Wraps),
        (NODE_INSTALLS, By(installs::npm)),
    ]), &[
        ("npm run x; npm install; npm view x; npm exec -- touch y", "write y"),
        ("npm i -g x; npm -g --prefix t i x", "write /usr/local/bin/?, write t/bin/?"),
    ]),
    row("pnpm", "+ -C -F -p --dir --filter --package", Verbs(&[
        (NODE_QUERIES, Nothing),
        ("config", Verbs(&[QUERIES])),
        ("exec dlx", Wraps),
        (NODE_INSTALLS, By(installs::pnpm)),
        ("*", By(script_or_tool)),
    ]), &[
        ("pnpm -C src exec touch x; pnpm --filter web exec touch y", "write src/x"),
        ("PNPM_HOME=~/p pnpm add -g x", "write ../p/?"),
    ]),
    row("yarn", "+ -p --cwd --package", Verbs(&[
        ("info why", Nothing),
        ("exec dlx", Wraps),
        ("*", By(script_or_tool)),
    ]), &[("yarn prettier -w a.txt; yarn test", "write a.txt")]),
    row("bun", "+ -e -p -r -F --eval --print --require --cwd --filter", Verbs(&[
        ("outdated info why", Nothing),
        ("pm", Verbs(&[("ls bin view whoami", Nothing)])),
        ("x", Wraps),
        (NODE_INSTALLS, By(installs::bun)),
        ("*", By(super::editors::node)),
    ]), &[
        ("bun -e 'Bun.write(\"x\", \"\")'; bun add -g y", "write x, write ../.bun/bin/?"),
    ]),
    row("tsc", "= -p --project", By(tsc), &[("npx tsc --noEmit -p ../old", "")]),
    row("pip pip3", "+ -t -r -e -c -i --target --prefix --root", Verbs(&[
        ("list show freeze check index inspect help", Nothing),
        ("install", By(installs::pip)),
    ]), &[
        ("pip install x; python -m pip install -t ../lib x", "write ../lib/?"),
        ("pip3 install --user x", "write ../.local/?"),
    ]),
    row("uv", "+ -p --package --python --with --extra --group --directory --project --from",
        Verbs(&[
            ("run", Wraps),
            ("venv", By(venv)),
            ("pip", Verbs(&[("list show freeze check tree", Nothing)])),
            ("python", Verbs(&[("list find dir", Nothing)])),
            ("tool", Verbs(&[
                ("list dir", Nothing),
                ("run", Wraps),
                ("install uninstall upgrade", By(installs::uv)),
            ])),
        ]), &[
        ("uv run --directory src touch y; uv venv -p 3.12", "write src/y, write .venv/?"),
        ("uv tool install x", "write ../.local/bin/?"),
    ]),
    row("venv virtualenv", "-p --python --prompt", By(venv), &[
        ("python3 -m venv ../env", "write ../env/?"),
    ]),
    row("pipx", "+ --spec --python", Verbs(&[
        ("list environment", Nothing),
        ("run", Wraps),
        ("install uninstall upgrade reinstall", By(installs::pipx)),
    ]), &[("PIPX_BIN_DIR=bin pipx install x", "write bin/?")]),
    row("poetry pdm bundle", "+", Verbs(&[("run exec", Wraps)]), &[
        ("poetry run touch x; bundle exec touch y", "write x, write y"),
    ]),
    row("pytest py.test", "--junitxml --junit-xml --basetemp --log-file",
        Runs("--junitxml --junit-xml --log-file"), &[
        ("python -m pytest --junitxml ../x.xml ../old", "write ../x.xml"),
    ]),
    row("mise asdf", "+ -C --cd", Verbs(&[
        ("ls list ls-remote current latest which where registry version", Nothing),
        ("exec x", By(mise_exec)),
        ("use u", By(installs::mise)),
    ]), &[
        ("mise ls; mise run fmt; mise exec node@22 -- touch x", "write x"),
        ("mise use -g node@22", "write ../.config/mise/?"),
    ]),
    row("brew", "+", Verbs(&[
        ("list ls info search deps uses leaves desc config", Nothing),
        ("install uninstall reinstall upgrade remove rm", By(installs::brew)),
    ]), &[("brew list; HOMEBREW_PREFIX=~/b brew install x", "write ../b/?")]),
    row("golangci-lint", "+ -c -E -D --config --enable --disable --timeout --build-tags", Verbs(&[
        ("version help linters formatters", Nothing),
        ("run", By(go::lint)),
    ]), &[("golangci-lint run ../old; golangci-lint run --fix", "write ?")]),
    row("shellcheck staticcheck govulncheck actionlint hadolint yamllint pyflakes pycodestyle",
        "", Inspects, &[
        ("shellcheck ../old/a.rs", ""),
    ]),
];

/// Gives the folder in which a tool works, if its options name one. Where they pick packages of a
/// larger project, it is not known.
pub fn chosen_dir<'a>(options: &Options<'a>) -> Option<&'a str> {
    if options.has("-F -w -r --filter --workspace --workspaces --recursive --manifest-path") {
        return Some(holes::UNKNOWN);
    }
    options.value("-C --dir --directory --cwd --cd")
}

fn change_project(shell: &mut Shell, options: &Options) {
    shell.note_use_of_folder();
    if !options.all.iter().any(|arg| ["--check", "--dry-run", "-n"].contains(&arg.as_str())) {
        shell.write_within(chosen_dir(options).unwrap_or("."), Change::Unknown);
    }
}

/// The name of a formatter is taken to mean that tool, and any other to mean a script.
fn script_or_tool(shell: &mut Shell, options: &Options) {
    let is_formatter = |name: &&str| formatters::TABLE.iter().any(|row| row.is_named(name));
    if options.operands.first().is_some_and(is_formatter) {
        shell.run_tool(options);
    } else {
        shell.lose_sight();
    }
}

/// The project's settings may have mise run a script first.
fn mise_exec(shell: &mut Shell, options: &Options) {
    shell.lose_sight();
    if let Some(at) = options.all.iter().position(|arg| arg == "--") {
        let own = Options::parse(&options.all[..at], "-C --cd");
        let dir = chosen_dir(&own).or(chosen_dir(options).map(|_| holes::UNKNOWN));
        shell.in_dir(dir, |shell| shell.execute(&options.all[at + 1..]));
    }
}

/// Where its output goes is in tsconfig.json, which is not read.
fn tsc(shell: &mut Shell, options: &Options) {
    if options.has("--noEmit --showConfig -v") {
        shell.note_use_of_folder();
    } else {
        shell.lose_sight();
    }
}

fn venv(shell: &mut Shell, options: &Options) {
    let dir = options.operands.first().unwrap_or(&".venv");
    shell.in_dir(chosen_dir(options), |shell| shell.write_within(dir, Change::Unknown));
}
