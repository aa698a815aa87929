//! The text that a command puts into a repository's history, or into the store.

use super::Git;
use crate::effects::{Commit, Message, holes};
use crate::shell::Shell;
use crate::shell::options::Options;

impl Git<'_, '_, '_> {
    pub(super) fn note_messages(&mut self, verb: &str) {
        let options = self.options;
        if options.has("--dry-run") || verb == "commit" && options.has("--short --porcelain --long")
        {
            return;
        }
        let mut texts: Vec<String> = Vec::new();
        let kind = match verb {
            "commit" => "commit message",
            "merge" => "merge message",
            "tag" => "tag",
            "notes" => "note",
            "stash" => "stash message",
            "branch" | "checkout" | "switch" | "worktree" => "branch name",
            _ => return,
        };
        let operands = match (verb, &options.operands[..]) {
            _ if options.has("-d -D --delete -l --list") => &[],
            ("tag", [name, ..]) | ("branch", [.., name])
                if verb == "tag" || options.has("-m -M") =>
            {
                std::slice::from_ref(name)
            }
            ("branch", [name, ..]) => std::slice::from_ref(name),
            ("stash", ["save", words @ ..]) => words,
            _ => &[],
        };
        let named = match (verb, kind) {
            ("branch", _) => "",
            (_, "branch name") => "-b -B -c -C --create --orphan",
            _ => "-m --message --trailer",
        };
        texts.extend(options.values(named).chain(operands.iter().copied()).map(str::to_owned));
        if let Some(file) = options.value("-F --file") {
            texts.push(self.shell.input_from(&[file]).text(&self.shell.disk));
        }
        if verb == "commit" {
            texts.extend(self.authors());
            self.note_commit();
        }
        note(self.shell, kind, &texts);
    }

    /// Makes a line for each name or address that the command gives a commit's author or committer.
    fn authors(&self) -> Vec<String> {
        const VARIABLES: [&str; 4] =
            ["GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_COMMITTER_NAME", "GIT_COMMITTER_EMAIL"];
        let configured = self
            .global
            .values("-c")
            .filter_map(|setting| Some(setting.strip_prefix("user.")?.split_once('=')?.1));
        let variables = &self.shell.scope.variables;
        let set =
            VARIABLES.iter().filter_map(|name| variables.get(*name)?.first().map(String::as_str));
        let authors = self.options.values("--author").chain(configured).chain(set);
        authors.map(|author| format!("Author: {author}")).collect()
    }

    fn note_commit(&mut self) {
        let of_git_dir = || self.setting("--git-dir", "GIT_DIR").map(|dir| holes::dir_name(&dir));
        let named = self.setting("--work-tree", "GIT_WORK_TREE").or_else(of_git_dir);
        let dir = self.shell.disk.resolve(&self.shell.absolute(named.as_deref().unwrap_or(".")));
        let after_effects = self.shell.effects.files.len();
        self.shell.effects.commits.push(Commit { dir, after_effects });
    }
}

pub fn pull_request(shell: &mut Shell, options: &Options) {
    let mut texts: Vec<_> = options.values("-t -b --title --body").map(str::to_owned).collect();
    if let Some(file) = options.value("-F --body-file") {
        texts.push(shell.input_from(&[file]).text(&shell.disk));
    }
    note(shell, "pull request", &texts);
}

pub fn syntaur(shell: &mut Shell, options: &Options) {
    shell.lose_sight();
    if options.operands.first().is_some_and(|verb| !["explain", "search", "check"].contains(verb)) {
        let piped = shell.take_input().spelled(&shell.disk);
        note(shell, Message::RECORD, &[options.all, &[piped]].concat());
    }
}

fn note(shell: &mut Shell, kind: &'static str, texts: &[String]) {
    let text = texts.join("\n\n");
    if !text.trim_matches(holes::ALL).is_empty() {
        let dir = shell.disk.resolve(&shell.scope.cwd);
        shell.effects.messages.push(Message { kind, text, dir });
    }
}
