//! Go, whose builds run none of the project's code.

use super::{change_project, chosen_dir, installs};
use crate::effects::{Change, holes};
use crate::shell::Shell;
use crate::shell::disk::Kind;
use crate::shell::options::Options;
use crate::shell::programs::When::Without;
use crate::shell::programs::Writes::{self, By, Nothing, Runs, Verbs};

pub const VALUED: &str = "+ = -C -o -p -tags -ldflags -gcflags -asmflags -mod -modfile -buildmode \
    -overlay -pgo -toolexec -vettool -run -coverprofile -cpuprofile -memprofile";

#[rustfmt::skip]
pub const VERBS: Writes = Verbs(&[
    ("version doc help", Nothing),
    ("env", By(env)),
    ("vet list", By(inspect)),
    ("build", By(build)),
    ("test", Runs("-o -coverprofile -cpuprofile -memprofile")),
    ("fmt", By(fmt)),
    ("get", By(change_project)),
    ("install", By(installs::go)),
    ("mod", Verbs(&[
        ("graph why verify download", Nothing),
        ("tidy init vendor", By(change_module)),
    ])),
]);

fn env(shell: &mut Shell, options: &Options) {
    if options.has("-w -u") {
        shell.lose_sight();
    }
}

fn inspect(shell: &mut Shell, options: &Options) {
    shell.note_use_of_folder();
    if options.has("-toolexec -vettool --toolexec --vettool") {
        shell.lose_sight();
    }
}

fn change_module(shell: &mut Shell, options: &Options) {
    if !options.has("-diff") {
        change_project(shell, options);
    }
}

/// Without `-o`, only the build of a single program leaves a file, which is named after it.
fn build(shell: &mut Shell, options: &Options) {
    inspect(shell, options);
    shell.in_dir(chosen_dir(options), |shell| match (options.value("-o"), &options.operands[..]) {
        _ if options.has("-n") => {}
        (Some(dir), _) if dir.ends_with('/') || shell.kind(dir) == Some(Kind::Dir) => {
            shell.write_within(dir, Change::Unknown);
        }
        (Some(file), _) => shell.write(file),
        (None, []) => build_one(shell, "."),
        (None, [first, rest @ ..]) => match first.strip_suffix(".go") {
            Some(stem) if is_program(shell, first) => shell.write(&holes::base_name(stem)),
            None if rest.is_empty() && !first.contains("...") => build_one(shell, first),
            _ => {}
        },
    });
}

fn build_one(shell: &mut Shell, package: &str) {
    let dir = shell.absolute(package);
    // Anything but a path names a module, whose files are elsewhere.
    let Some(names) = shell.disk.list(&dir).filter(|_| package.starts_with(['.', '/'])) else {
        return shell.lose_sight();
    };
    let is_source =
        |name: &&String| name.strip_suffix(".go").is_some_and(|stem| !stem.ends_with("_test"));
    let mut sources = names.keys().filter(is_source).take(3).peekable();
    if sources.peek().is_some() && sources.all(|name| is_program(shell, &format!("{dir}/{name}"))) {
        shell.write(&holes::base_name(&path_clean::clean(dir).to_string_lossy()));
    }
}

fn is_program(shell: &Shell, file: &str) -> bool {
    let text = shell.disk.open(&shell.absolute(file)).text(&shell.disk);
    text.lines().any(|line| line.trim_end() == "package main")
}

fn fmt(shell: &mut Shell, options: &Options) {
    let mut packages = options.clone();
    if packages.operands.is_empty() {
        packages.operands.push(".");
    }
    shell.in_dir(chosen_dir(options), |shell| shell.rewrite(&packages, Without("-n")));
}

pub fn lint(shell: &mut Shell, options: &Options) {
    if options.has("--fix") {
        fmt(shell, options);
    }
    shell.note_use_of_folder();
    // These options send the report to a file.
    if options.all.iter().any(|arg| arg.starts_with("--out") && arg.contains([':', '/'])) {
        shell.lose_sight();
    }
}
