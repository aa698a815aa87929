//! Checking out a worktree's submodules from the copies that are already on this machine.

use crate::error::Result;
use crate::store::Store;
use crate::sys::git::{Checkout, Git};

/// A submodule that no source has checked out is one that the user does without, so it stays empty.
pub fn check_out(store: &Store, checkout: &Checkout, sources: &[Checkout]) -> Result<()> {
    if !checkout.top.join(".gitmodules").is_file() {
        return Ok(());
    }
    let query = ["config", "-z", "--file", ".gitmodules", "--get-regexp", r"^submodule\..*\.path$"];
    let listed = Git::asking(&checkout.top).args(query).answer()?.unwrap_or_default();
    for (key, path) in listed.split_terminator('\0').filter_map(|entry| entry.split_once('\n')) {
        let copies: Vec<_> =
            sources.iter().filter_map(|it| Checkout::at(&it.top.join(path))).collect();
        let wanted = ["rev-parse", "--verify", "--quiet", &format!("HEAD:{path}")];
        let commit = Git::asking(&checkout.top).args(wanted).answer()?;
        let Some(commit) = commit.filter(|_| !copies.is_empty()) else { continue };
        store.report(&format!("Checking out the submodule {path}."));
        let has_commit = |copy: &&Checkout| {
            Git::asking(&copy.top).args(["cat-file", "-e", &commit]).run().is_ok()
        };
        let local = copies.iter().find(has_commit);
        let mut git = Git::acting(&checkout.top).arg("--literal-pathspecs");
        if let Some(copy) = local {
            let url = format!("--config-env={}url=SYNTAUR_SUBMODULE", key.trim_end_matches("path"));
            git = git
                .args(["-c", "protocol.file.allow=always", &url])
                .env("SYNTAUR_SUBMODULE", &copy.git_dir);
        }
        git.args(["submodule", "--quiet", "update", "--init", "--checkout", "--", path]).run()?;
        let Some(inner) = Checkout::at(&checkout.top.join(path)) else { continue };
        if let Some(url) = local.and_then(|copy| copy.remote_urls().into_iter().next()) {
            Git::acting(&inner.top).args(["remote", "set-url", "--", "origin", &url]).run()?;
        }
        check_out(store, &inner, &copies)?;
    }
    Ok(())
}
