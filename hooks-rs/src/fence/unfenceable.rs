//! Commands that the fence would break. Some have to write beside settings or on `PATH`, which it
//! never opens.

use std::path::Path;

use syntaur_core::policy::fencing::breaks_in_a_fence;
use syntaur_core::sys::git;

use crate::context::CallContext;
use crate::effects::Run;

const GPG_PROGRAMS: &str = "gpg gpg2 gpgconf gpg-connect-agent";
const COMMITTING: &str = "commit merge rebase cherry-pick revert am pull commit-tree";
const USING_PNPMS_STORE: &str = "add install i ci remove rm uninstall update up upgrade dedupe prune \
    fetch import rebuild link unlink patch patch-commit dlx create deploy store";

/// Says why `run` would fail inside the fence, if it would.
pub fn reason(context: &CallContext, run: &Run) -> Option<String> {
    let (env, program) = (context.env, run.program.as_str());
    if breaks_in_a_fence(program) {
        return Some(format!("{program} cannot run inside it"));
    }
    let is_closed =
        |dir: &Path| super::around(context).is_some_and(|it| !it.admits(&context.resolve(dir)));
    let is_keyring_closed = || {
        let keyring = env.path("GNUPGHOME").unwrap_or_else(|| env.home.join(".gnupg"));
        keyring.exists() && is_closed(&keyring)
    };
    let needs_keyring = match program {
        "git" => may_sign(run) && is_keyring_closed() && signs_with_gpg(context, run),
        _ => GPG_PROGRAMS.split(' ').any(|name| name == program) && is_keyring_closed(),
    };
    if needs_keyring {
        return Some("gpg keeps its locks beside its settings".to_owned());
    }
    let needs_store = program == "pnpm"
        && has_any(run, USING_PNPMS_STORE)
        && env.path("PNPM_HOME").is_some_and(|dir| is_closed(&dir));
    needs_store.then(|| "pnpm has to write in PNPM_HOME, which is on PATH".to_owned())
}

fn has_any(run: &Run, words: &str) -> bool {
    words.split_whitespace().any(|word| run.args.iter().any(|argument| argument == word))
}

fn verifies(run: &Run) -> bool {
    has_any(run, "verify-commit verify-tag --show-signature --verify-signatures")
}

/// This spares other commands the questions to git.
fn may_sign(run: &Run) -> bool {
    verifies(run) || has_any(run, COMMITTING) || has_any(run, "tag")
}

fn signs_with_gpg(context: &CallContext, run: &Run) -> bool {
    let dir = run.dir.as_ref().unwrap_or(&context.origin.cwd);
    let has_flag = |letters: &[char]| {
        let groups = run.args.iter().filter_map(|it| it.strip_prefix('-'));
        groups.filter(|it| !it.starts_with('-')).any(|it| it.contains(letters))
    };
    let is_on = |key| git::setting(dir, key, Some("bool")).as_deref() == Some("true");
    let signs = if verifies(run) {
        true
    } else if has_any(run, COMMITTING) {
        let is_asked = has_flag(&['S']) || run.args.iter().any(|it| it.starts_with("--gpg-sign"));
        is_asked || is_on("commit.gpgSign")
    } else {
        has_flag(&['s', 'u', 'v']) || has_any(run, "--sign --verify") || is_on("tag.gpgSign")
    };
    signs && git::setting(dir, "gpg.format", None).as_deref() != Some("ssh")
}
