//! `gh`, most of whose subcommands only talk to GitHub.

use super::verbs::Reach;
use super::{Git, messages};
use crate::effects::{Change, Extent, holes};
use crate::shell::Shell;
use crate::shell::options::Options;
use crate::shell::programs::Writes::{self, By, Nothing, Verbs};

pub const VALUED: &str = "+ -t -b -F -B -H -R -D -O -n -p -u -A --title --body --body-file --base \
    --head --repo --dir --output --name --pattern --branch --archive --upstream-remote-name";

#[rustfmt::skip]
pub const VERBS: Writes = Verbs(&[
    ("api search status browse version help label workflow secret variable cache project ruleset \
      org", Nothing),
    ("pr", Verbs(&[
        ("view list ls status checks diff comment review ready reopen lock unlock update-branch",
            Nothing),
        ("create new edit", By(messages::pull_request)),
        ("merge", By(merge)),
        ("close", By(delete_branch)),
        ("checkout co", By(check_out)),
    ])),
    ("issue", Verbs(&[(
        "view list ls status create new edit comment close reopen delete lock unlock pin unpin \
         transfer",
        Nothing,
    )])),
    ("run", Verbs(&[
        ("view list ls watch rerun cancel delete", Nothing),
        ("download", By(download)),
    ])),
    ("release", Verbs(&[
        ("view list ls create edit upload", Nothing),
        ("download", By(download)),
    ])),
    ("repo gist", Verbs(&[("view list ls", Nothing), ("clone", By(clone))])),
    ("auth", Verbs(&[("status token", Nothing)])),
    ("config alias extension", Verbs(&[("get list ls", Nothing)])),
]);

fn with_git(shell: &mut Shell, step: impl FnOnce(&mut Git)) {
    let none = Options::default();
    step(&mut Git { shell, global: &none, options: &none });
}

fn check_out(shell: &mut Shell, _: &Options) {
    with_git(shell, |git| git.write(Reach::WorkTree));
}

fn merge(shell: &mut Shell, options: &Options) {
    messages::pull_request(shell, options);
    delete_branch(shell, options);
}

/// The local branch goes too, unless the command names a repository.
fn delete_branch(shell: &mut Shell, options: &Options) {
    if options.has("-d --delete-branch") && !options.has("-R --repo") {
        check_out(shell, options);
    }
}

fn download(shell: &mut Shell, options: &Options) {
    if options.has("-O --output") {
        shell.write_named(options, "-O --output");
    } else {
        shell.write_within(options.value("-D --dir").unwrap_or("."), Change::Unknown);
    }
}

fn clone(shell: &mut Shell, options: &Options) {
    let dir = match options.operands[..] {
        [] => return,
        // What follows `--` is for git.
        [_, dir, ..] if !dir.starts_with('-') => dir.to_owned(),
        [name, ..] => holes::base_name(name).trim_end_matches(".git").to_owned(),
    };
    with_git(shell, |git| git.create(&dir, Extent::Tree));
}
