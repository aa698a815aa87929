//! Which of git's subcommands write, and how far.

use crate::shell::options::Options;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// The subcommand writes nothing, or only paths that the command names.
    Nothing,
    Repository,
    WorkTree,
    /// An alias, or a subcommand that is not listed.
    Unknown,
}

const LEAVE_THE_REPOSITORY_ALONE: &str = "status log diff show grep blame annotate shortlog \
    describe rev-parse rev-list ls-files ls-tree ls-remote cat-file show-ref show-branch \
    for-each-ref merge-base merge-tree name-rev check-ignore check-attr check-ref-format \
    count-objects fsck diff-tree diff-index diff-files range-diff cherry whatchanged var version \
    help verify-commit verify-tag archive bundle format-patch config clean clone init \
    patch-id stripspace verify-pack show-index check-mailmap";
const WRITE_THE_REPOSITORY: &str = "add stage commit push gc prune repack pack-refs \
    update-ref update-index commit-tree write-tree maintenance replace mv rm";
const WRITE_THE_WORK_TREE: &str = "checkout switch restore reset merge rebase pull cherry-pick \
    revert am read-tree checkout-index filter-branch";

/// Names the options of `verb` that take a value.
pub fn valued(verb: &str) -> &'static str {
    match verb {
        "commit" => {
            "-m -F -C -c -t -S? -u? --message --file --author --date --trailer --fixup --squash"
        }
        "tag" | "notes" | "merge" | "stash" => {
            "-m -F -u? -s? -X --message --file --sort --format --contains --points-at --ref"
        }
        "branch" => "-u --sort --format --contains --no-contains --points-at",
        "checkout" | "switch" => "-b -B -c -C --create --orphan",
        "worktree" => "-b -B --reason",
        "clone" | "init" => {
            "-b -o -c -j --branch --origin --depth --reference --filter --template --config \
             --initial-branch -u --upload-pack --jobs --separate-git-dir --reference-if-able \
             --shallow-since --shallow-exclude --object-format --ref-format --bundle-uri \
             --server-option --revision"
        }
        "config" => "-f -t --file --type --default --comment --value --url",
        "rebase" => "-x --exec --onto",
        "clean" => "-e --exclude",
        "archive" | "format-patch" => "-o --output --output-directory --format --prefix",
        "diff" | "log" | "show" => "--output",
        _ => "",
    }
}

/// Whether the subcommand reports on the checkout's files, rather than on the history.
pub fn shows_work_tree(verb: &str, options: &Options) -> bool {
    let compares_commits = || {
        let revisions: Vec<_> = options.all.iter().take_while(|arg| *arg != "--").collect();
        revisions.iter().any(|arg| arg.contains(".."))
            || revisions.iter().filter(|arg| !arg.starts_with('-')).count() > 1
    };
    matches!(verb, "status" | "ls-files" | "blame")
        || matches!(verb, "diff" | "grep") && !compares_commits()
}

fn moves_own_ref(refspec: &str) -> bool {
    let destination = refspec.split_once(':').map_or("", |(_, destination)| destination);
    !destination.is_empty() && !destination.starts_with("refs/remotes/")
}

pub fn reach(verb: &str, options: &Options) -> Reach {
    let is_in = |verbs: &str| verbs.split(' ').any(|known| known == verb);
    let first = options.operands.first().copied();
    let unless = |only_reads: bool, reach| if only_reads { Reach::Nothing } else { reach };
    let is_query = |queries: &[&str]| first.is_none_or(|first| queries.contains(&first));
    match verb {
        _ if options.has("--dry-run") || is_in(LEAVE_THE_REPOSITORY_ALONE) => Reach::Nothing,
        "commit" if options.has("--short --porcelain --long") => Reach::Nothing,
        "worktree" if options.has("-n") => Reach::Nothing,
        "checkout-index" if options.has("--prefix") => Reach::Nothing,
        "submodule" if first == Some("foreach") => Reach::Unknown,
        "branch" | "tag" => {
            let lists = options
                .has("-l --list --contains --no-contains --merged --no-merged --points-at")
                || verb == "tag" && options.has("-n -v --verify");
            unless(
                lists || first.is_none() && !options.has("-u --set-upstream-to --unset-upstream"),
                Reach::Repository,
            )
        }
        // A plain fetch only refreshes what the repository knows of its remotes.
        "fetch" => {
            unless(!options.after(1).iter().any(|spec| moves_own_ref(spec)), Reach::Repository)
        }
        "remote" if first == Some("update") => Reach::Nothing,
        "lfs" if is_query(&["ls-files", "status", "env", "version"]) => Reach::Nothing,
        "remote" | "notes" | "worktree" => {
            unless(is_query(&["list", "show", "get-url"]), Reach::Repository)
        }
        "reflog" => unless(!matches!(first, Some("expire" | "delete")), Reach::Repository),
        "symbolic-ref" => {
            unless(options.operands.len() < 2 && !options.has("-d"), Reach::Repository)
        }
        "hash-object" => unless(!options.has("-w"), Reach::Repository),
        "stash" => unless(matches!(first, Some("list" | "show")), Reach::WorkTree),
        "submodule" | "bisect" | "sparse-checkout" => {
            unless(is_query(&["status", "summary", "log", "list", "terms"]), Reach::WorkTree)
        }
        "apply" => unless(
            options.has("--check --stat --numstat --summary") && !options.has("--apply"),
            Reach::WorkTree,
        ),
        _ if is_in(WRITE_THE_REPOSITORY) => {
            unless(is_in("add stage push prune mv rm") && options.has("-n"), Reach::Repository)
        }
        _ if is_in(WRITE_THE_WORK_TREE) => Reach::WorkTree,
        _ => Reach::Unknown,
    }
}
