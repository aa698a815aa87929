//! Judging one file or message by the settings that apply to it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use syntaur_core::Result;
use syntaur_core::policy::{Guard, Policy, Project};
use syntaur_core::store::state::StateDir;
use syntaur_core::sys::env::Env;
use syntaur_core::sys::files;
use syntaur_core::sys::git::FileVersion;
use syntaur_core::sys::paths::ResolvedPath;
use syntaur_hooks::effects::Message;
use syntaur_hooks::guards::content::{self, Draft, Written, license};
use syntaur_hooks::guards::{Finding, graded, plans};

use crate::output::Output;

/// Each file is judged by the settings of its own project, as it is in the hook.
pub struct Checker<'a> {
    env: &'a Env,
    state: StateDir,
    pub here: Arc<Policy>,
    /// The settings found so far, by project root and by folder.
    policies: Mutex<HashMap<PathBuf, Arc<Policy>>>,
    fixes: bool,
}

impl<'a> Checker<'a> {
    pub fn new(env: &'a Env, here: Policy, fixes: bool) -> Result<Self> {
        here.require_readable()?;
        let here = Arc::new(here);
        let known = here.root.clone().map(|root| (root, Arc::clone(&here)));
        let policies = Mutex::new(known.into_iter().collect());
        Ok(Self { env, state: StateDir::new(env), here, policies, fixes })
    }

    pub fn file(&self, version: &FileVersion) -> Result<Vec<Finding>> {
        let (path, policy) = (&version.path, self.policy_for(&version.path));
        let Some(text) = text_of(version, &policy)? else { return Ok(Vec::new()) };
        let judge = |text: &str| {
            let draft = Draft::of_version(version, &policy, text);
            content::check_file(&self.state, &Written::new(self.env, &policy, path, &draft))
        };
        let mut findings = judge(&text);
        if self.fixes
            && findings.iter().any(|found| found.guard == Guard::LicenseHeader.id())
            && let Some(fixed) = license::fixed(&policy, path, &files::read(path)?)
        {
            files::write(path, &fixed)?;
            let shown = path.strip_prefix(&self.env.cwd).unwrap_or(path);
            Output::note(&format!("Fixed the header of {}.", shown.display()));
            findings = judge(&fixed);
        }
        let root = policy.root.as_ref().filter(|root| path.starts_with(root));
        findings.extend(graded(&self.state, &policy, Guard::PlanLocation, || {
            root.and_then(|root| plans::misplaced(&policy, root, path, || None))
                .into_iter()
                .collect()
        }));
        Ok(findings)
    }

    /// Finds the secrets that a commit added to a file. Those that `present` still holds are left
    /// to [`Self::file`].
    pub fn past_version(
        &self,
        past: &FileVersion,
        present: Option<&FileVersion>,
    ) -> Result<Vec<Finding>> {
        let policy = self.policy_for(&past.path);
        let Some(text) = text_of(past, &policy)? else { return Ok(Vec::new()) };
        let draft = Draft::of_version(past, &policy, &text);
        let present_text = || present.and_then(|file| file.text().ok()?).unwrap_or_default();
        let file = Written::new(self.env, &policy, &past.path, &draft);
        Ok(content::check_past(&self.state, &file, present_text))
    }

    pub fn message(&self, text: String) -> Vec<Finding> {
        let message = Message { kind: "commit message", text, dir: None };
        content::check_message(&self.state, &self.here, &message)
    }

    /// Fails if the settings of any project that was met could not be read.
    pub fn require_readable_settings(&self) -> Result<()> {
        self.policies().values().try_for_each(|policy| policy.require_readable())
    }

    fn policy_for(&self, file: &Path) -> Arc<Policy> {
        let dir = file.parent().unwrap_or(file);
        let known = |dir: &Path| self.policies().get(dir).cloned();
        if let Some(policy) = known(dir) {
            return policy;
        }
        let project = Project::containing(self.env, &ResolvedPath::vouched(dir));
        let root = project.as_ref().map(|project| project.root.clone());
        let policy = match &root {
            Some(root) => known(root).unwrap_or_else(|| {
                Arc::new(Policy::new(self.env, self.here.user.clone(), project))
            }),
            None => Arc::clone(&self.here),
        };
        let dirs = root.into_iter().chain([dir.to_owned()]);
        self.policies().extend(dirs.map(|dir| (dir, Arc::clone(&policy))));
        policy
    }

    fn policies(&self) -> MutexGuard<'_, HashMap<PathBuf, Arc<Policy>>> {
        self.policies.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Reads a version's text. A file that cannot be read is an error, unless the guard `secrets`
/// excludes it.
fn text_of(version: &FileVersion, policy: &Policy) -> Result<Option<String>> {
    let is_excluded = || policy.excludes(Guard::Secrets, &version.path);
    version.text().or_else(|error| if is_excluded() { Ok(None) } else { Err(error) })
}
