//! What git writes: nothing, its own folder, the work tree, or a path that it is given.

mod aliases;
mod cleaning;
mod github;
mod messages;
mod staging;
mod verbs;

use std::path::PathBuf;

use syntaur_core::sys::git::Checkout;

use self::verbs::Reach;
use super::Writes::By;
use super::{Program, row};
use crate::effects::holes::{self, BELOW};
use crate::effects::{Change, Extent, Operation};
use crate::shell::Shell;
use crate::shell::disk::{Entry, Kind};
use crate::shell::options::Options;
use crate::shell::stream::Stream;
use crate::shell::targets::Link;

#[rustfmt::skip]
pub const TABLE: &[Program] = &[
    row("git", "+ -C -c --git-dir --work-tree --namespace --config-env --attr-source", By(git), &[
        (
            "git -C ../old status; git -C link log -3; git branch -a; git tag -l 'v*'; git stash \
             list",
            "",
        ),
        ("git config --global user.name; git remote -v; git clean -n; git apply --check x", ""),
        ("cd src; git commit -am 'rm ../x'", "write ?"),
        ("git -C link checkout -b x", "write ../old/?"),
        (
            "git -C link -c alias.co='checkout -q' co x; git -c 'alias.t=!touch' t y",
            "write ../old/?, write y",
        ),
        (
            "git apply <<E\n--- a/a.txt\n+++ b/a.txt\n@@ -1 +1 @@\n-one\n+1\nE",
            "write ?, write a.txt",
        ),
        (
            "cd src; git apply <<E\ndiff --git a/src/new b/src/new\n--- /dev/null\n+++ b/src/new\n\
             @@ -0,0 +1 @@\n+1\nE",
            "write ?, write src/new",
        ),
        ("git --git-dir=../old/.git reset --hard", "write ../old/.git/?, write ?"),
        ("git -C link --config-env a.b=C --attr-source HEAD fetch . a:b", "write ../old/?"),
        ("cd link; git fetch --all -p; git fetch git@host:x main; git remote update", ""),
        (
            "git -C link tag --verify v1; git -C link notes --ref x list; git -C link bisect \
             terms; git -C link add -n .",
            "",
        ),
        ("git config --global -t bool a.b; git commit --short -m x; git stash show -a", ""),
        (
            "git worktree add --orphan ../x; git init --object-format sha256 ../z",
            "write ?, write ../x/**, write ../z/?",
        ),
        (
            "git clone --shallow-since 2020 --separate-git-dir ../g ../old y",
            "write y/**, write ../g/**",
        ),
        ("git stash -a -- src", "write ?"),
        ("git stash push -a", "write ?, remove .syntaur/context.json"),
        ("git push ../old main", "write ?, write ../old/?"),
        ("GIT_DIR=../old/.git git tag v1", "write ../old/.git/?"),
        ("git config --global a.b c; git config -f x --unset a.b", "write ../.gitconfig, write x"),
        (
            "git clone --depth 1 -b main http://localhost/x.git && git -C x pull",
            "write x/**, write x/?",
        ),
        (
            "git worktree add -b x ../x main; git worktree remove ../y",
            "write ?, write ../x/**, remove ../y/**",
        ),
        ("cd src; touch $(git worktree list | head -1 | cut -d' ' -f1)/x", "write x"),
        (
            "git mv a.txt src; git rm -r src; git rm --cached x",
            "write ?, write src/a.txt, remove a.txt, remove src/?",
        ),
        ("git clean -fdx -e .syntaur; git clean -fdx src", "remove ?, remove src/?"),
        ("git clean -fdx", "remove ?, remove .syntaur/context.json"),
        (
            "git diff --output=../x; git archive -o y HEAD; git format-patch -1 -o src",
            "write ../x, write y, write src/?",
        ),
        (
            "cd src; touch $(git rev-parse --show-toplevel)/x; git ls-files | xargs touch",
            "write x, write src/?",
        ),
    ]),
    row("syntaur", "--dir", By(messages::syntaur), &[("syntaur progress '> ../x'", "")]),
    row("gh", github::VALUED, github::VERBS, &[
        ("gh pr create -t '> ../x' -F a.txt; cd ../old; gh -R a/b pr view 1; gh api x", ""),
        ("cd link; gh pr merge 1; gh pr merge -d -R a/b 1; gh pr checkout --help", ""),
        ("gh pr merge -d 1; cd link; gh pr checkout 2", "write ?, write ../old/?"),
        ("gh run download 1 -D ../x; gh release download -O y", "write ../x/?, write y"),
        ("gh repo clone a/b -- --depth 1; gh repo clone a/b ../c", "write b/**, write ../c/**"),
    ]),
];

fn git(shell: &mut Shell, global: &Options) {
    let [verb, args @ ..] = global.command_after(0) else { return };
    let dir =
        global.values("-C").fold(shell.scope.cwd.clone(), |dir, next| holes::join(&dir, next));
    let options = Options::parse(args, verbs::valued(verb));
    if options.has("-h --help") && verb != "grep" {
        return;
    }
    if let Some(run) = shell.effects.runs.last_mut() {
        run.dir = holes::is_known(&dir).then(|| dir.clone().into());
        run.uses_folder = verbs::shows_work_tree(verb, &options);
    }
    shell.in_dir(Some(&dir), |shell| {
        let mut git = Git { shell, global, options: &options };
        git.note_messages(verb);
        git.note_staging(verb);
        match verbs::reach(verb, &options) {
            Reach::Nothing => {}
            Reach::Unknown => git.run_alias(verb, args),
            reach => git.write(reach),
        }
        git.named_paths(verb);
    });
}

struct Git<'s, 'e, 'o> {
    shell: &'s mut Shell<'e>,
    global: &'o Options<'o>,
    options: &'o Options<'o>,
}

impl Git<'_, '_, '_> {
    fn setting(&self, option: &str, variable: &str) -> Option<String> {
        let value = self.global.value(option).map(str::to_owned);
        value.or_else(|| self.shell.text_of(variable))
    }

    /// Finds the top folder of the checkout in which the command runs.
    fn top(&self) -> Option<PathBuf> {
        let disk = &self.shell.disk;
        let here = disk.resolve(&self.shell.scope.cwd)?;
        here.ancestors()
            .find(|dir| disk.kind_at(&dir.join(".git")) != Kind::Missing)
            .map(Into::into)
    }

    fn write(&mut self, reach: Reach) {
        let git_dir = self.setting("--git-dir", "GIT_DIR");
        let work_tree =
            self.setting("--work-tree", "GIT_WORK_TREE").or(git_dir.as_ref().map(|_| ".".into()));
        let is_new = self.shell.kind(".").is_none_or(|kind| kind == Kind::Missing);
        let found = || Some(self.top()?.to_string_lossy().into_owned());
        let given = git_dir.into_iter().chain(work_tree.filter(|_| reach == Reach::WorkTree));
        let mut paths: Vec<String> = given.collect();
        if paths.is_empty() {
            // A folder that is not there yet is most likely a repository of its own by then.
            paths.extend(if is_new { Some(".".into()) } else { found() });
        }
        for path in paths {
            self.shell.record(Operation::Write(Change::Git), Extent::Within, &path, Link::Followed);
        }
        self.shell.disk.is_disturbed |= reach == Reach::WorkTree;
    }

    /// Records what the subcommand does to the paths that it is given.
    fn named_paths(&mut self, verb: &str) {
        let (options, operands) = (self.options, &self.options.operands[..]);
        match (verb, operands) {
            _ if options.has("--dry-run") => {}
            ("config", _) => self.config(),
            ("clean", _) if !options.has("-n") => self.clean(),
            ("stash", _) if options.has("-a --all") => self.stash_ignored(),
            ("init", _) => self.create(operands.first().unwrap_or(&"."), Extent::Within),
            ("clone", [_, dir, ..]) => self.create(dir, Extent::Tree),
            ("worktree", ["add", dir, ..]) => {
                self.create(dir, Extent::Tree);
                let made = self.shell.disk.resolve(&self.shell.absolute(dir));
                self.shell.effects.new_worktrees.extend(made);
            }
            ("clone", [url]) => {
                let name = holes::base_name(url.rsplit(':').next().unwrap_or(url));
                self.create(name.trim_end_matches(".git"), Extent::Tree);
            }
            ("worktree", ["remove", dir]) if dir.contains('/') => {
                self.shell.remove(dir, Extent::Tree);
            }
            ("worktree", ["move", ..]) | ("mv", _) if !options.has("-n") => {
                let paths = options.after(usize::from(verb != "mv")).iter().copied();
                self.shell.execute(
                    &["mv", "--"].into_iter().chain(paths).map(str::to_owned).collect::<Vec<_>>(),
                );
            }
            ("rm", _) if !options.has("--cached -n") => {
                for path in operands {
                    let is_dir = self
                        .shell
                        .locate(path)
                        .is_some_and(|at| self.shell.disk.kind_at(&at) == Kind::Dir);
                    self.shell.remove(path, if is_dir { Extent::Within } else { Extent::Entry });
                }
            }
            ("push", [remote, ..]) if remote.starts_with(['.', '/']) => {
                self.shell.record(
                    Operation::Write(Change::Git),
                    Extent::Within,
                    remote,
                    Link::Followed,
                );
            }
            ("apply", _) if !options.has("-R --reverse --check --stat --cached") => {
                let diff = self.shell.input_from(operands);
                // Git's own format names files from the top level.
                let top = self
                    .top()
                    .filter(|_| diff.spelled(&self.shell.disk).contains("diff --git "))
                    .map(|top| top.to_string_lossy().into_owned());
                let dir = top.unwrap_or_else(|| self.shell.scope.cwd.clone());
                self.shell.in_dir(Some(&dir), |shell| shell.apply_diff(&diff, 1));
            }
            ("rebase", _) => {
                for script in options.values("-x --exec") {
                    self.shell.in_subshell(|shell| shell.evaluate(script));
                }
            }
            ("archive", _) => self.shell.write_named(options, "-o --output"),
            ("diff" | "log" | "show", _) if options.has("--output") => {
                self.shell.write_named(options, "--output");
            }
            ("bundle", ["create", file, ..]) if *file != "-" => self.shell.write(file),
            ("format-patch", _) if !options.has("--stdout") => {
                let dir = options.value("-o --output-directory").unwrap_or(".");
                self.shell.write_within(dir, Change::Unknown);
            }
            ("checkout-index", _) => {
                for prefix in options.values("--prefix") {
                    self.shell.write(&format!("{prefix}{}", holes::ANY));
                }
            }
            _ => self.print_paths(verb),
        }
        if let ("clone" | "init", Some(dir)) = (verb, options.value("--separate-git-dir")) {
            self.shell.record(Operation::Write(Change::Unknown), Extent::Tree, dir, Link::Followed);
        }
    }

    fn print_paths(&mut self, verb: &str) {
        let options = self.options;
        match (verb, &options.operands[..]) {
            ("rev-parse", []) if options.has("--show-toplevel") => {
                let top = self.top().map(|top| top.to_string_lossy().into_owned());
                self.shell.print(top.unwrap_or(holes::UNKNOWN.into()) + "\n");
            }
            ("rev-parse", []) if options.has("--git-dir --git-common-dir --absolute-git-dir") => {
                let checkout = self.top().and_then(|top| Checkout::at(&top));
                let dir = checkout.map(|git| {
                    if options.has("--git-common-dir") { git.common_dir } else { git.git_dir }
                });
                self.shell.print(
                    dir.map_or(holes::UNKNOWN.into(), |dir| dir.to_string_lossy().into_owned())
                        + "\n",
                );
            }
            ("worktree", ["list"]) if options.all.len() == 1 => {
                let checkout = self.top().and_then(|top| Checkout::at(&top));
                let mut list = Stream::from(holes::UNKNOWN);
                list.first_line = checkout.map(|git| {
                    format!("{} {}", git.repository().display(), holes::SOME_NAME).into()
                });
                self.shell.print(list);
            }
            ("rev-parse", _) if options.has("--short") => self.shell.print(holes::SOME_NAME),
            ("ls-files" | "grep" | "diff", _)
                if verb == "ls-files" || options.has("-l --name-only") =>
            {
                self.shell.print(format!("{BELOW}\n"));
            }
            _ => {}
        }
    }

    fn create(&mut self, dir: &str, extent: Extent) {
        self.shell.disk.is_disturbed = true;
        if let Some(dir) =
            self.shell.record(Operation::Write(Change::Unknown), extent, dir, Link::Followed)
        {
            self.shell.disk.make_dirs(&dir);
            if self.shell.disk.kind_at(&dir.join(".git")) == Kind::Missing {
                self.shell.disk.set(&dir.join(".git"), Entry::NewDir);
            }
        }
    }

    fn config(&mut self) {
        let options = self.options;
        let sets = match options.operands[..] {
            ["get" | "list", ..] => false,
            ["set" | "unset" | "rename-section" | "remove-section", ..] => true,
            _ if options.has("--get --get-all --get-regexp --get-urlmatch -l --list") => false,
            _ => options.operands.len() > 1 || options.has("--unset --unset-all --remove-section"),
        };
        match options.value("-f --file") {
            _ if !sets => {}
            Some(file) => self.shell.write(file),
            None if options.has("--global") => {
                let home = self.shell.text_of("HOME").unwrap_or_default();
                let file = self.shell.text_of("GIT_CONFIG_GLOBAL").unwrap_or(home + "/.gitconfig");
                self.shell.write(&file);
            }
            None if options.has("--system") => self.shell.write("/etc/gitconfig"),
            None => self.write(Reach::Repository),
        }
    }
}
