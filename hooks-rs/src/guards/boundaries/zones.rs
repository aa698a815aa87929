//! Which part of the file system a path is in. The most specific part decides.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use syntaur_core::PROJECT_DIR;
use syntaur_core::model::layout::{
    AssignmentDir, MEMORIES, MissionDir, RESOURCES, is_derived_in_mission, is_derived_note,
    worktrees_folder,
};
use syntaur_core::store::claims::Binding;
use syntaur_core::sys::git::{self, Checkout};
use syntaur_core::sys::paths;
use syntaur_core::sys::paths::ResolvedPath;

use crate::context::CallContext;
use crate::hosts;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Rule {
    NoClaim,
    OwnAssignment,
    SharedNotes,
    Workspace,
    Temporary,
    HostFiles,
    GitBookkeeping,
    Allowed,
    /// What is known of the path may yet lead somewhere open.
    Undecided,

    Derived,
    MissionFile,
    OtherAssignment(AssignmentDir),
    Store,
    ProjectState,
    OtherWorktree(AssignmentDir),
    AdapterFile,
    HostSettings,
    Outside,
}

impl Rule {
    pub fn allows(&self) -> bool {
        self.describe().1
    }

    pub fn id(&self) -> &'static str {
        self.describe().0
    }

    /// Returns the rule's id, and whether it allows the write.
    fn describe(&self) -> (&'static str, bool) {
        match self {
            Self::NoClaim => ("no-claim", true),
            Self::OwnAssignment => ("own-assignment", true),
            Self::SharedNotes => ("shared-notes", true),
            Self::Workspace => ("workspace", true),
            Self::Temporary => ("temporary", true),
            Self::HostFiles => ("host-files", true),
            Self::GitBookkeeping => ("git-bookkeeping", true),
            Self::Allowed => ("allowed", true),
            Self::Undecided => ("undecided", true),
            Self::Derived => ("derived", false),
            Self::MissionFile => ("mission-file", false),
            Self::OtherAssignment(_) => ("other-assignment", false),
            Self::Store => ("store", false),
            Self::ProjectState => ("project-state", false),
            Self::OtherWorktree(_) => ("other-worktree", false),
            Self::AdapterFile => ("adapter-file", false),
            Self::HostSettings => ("host-settings", false),
            Self::Outside => ("outside", false),
        }
    }
}

#[derive(Clone, Copy, Debug)]
enum Zone<'a> {
    Workspace,
    Allowed,
    Store,
    Missions,
    /// A mission is a zone of its own, because its folder may be a link out of the store.
    Mission(&'a MissionDir),
    Notes,
    Assignment,
}

pub struct Zones<'a> {
    context: &'a CallContext<'a>,
    /// The zones of each claim. Of two zones with one root, the later counts.
    claims: Vec<Vec<(ResolvedPath, Zone<'a>)>>,
}

impl<'a> Zones<'a> {
    pub fn new(context: &'a CallContext<'a>) -> Self {
        let of_claim = |binding: &'a Binding| {
            let mut zones = vec![(context.state.root().to_owned(), Zone::Store)];
            if let Ok(dir) = &binding.assignment {
                let mission = &dir.mission;
                zones.extend([
                    (mission.parent.clone(), Zone::Missions),
                    (mission.path(), Zone::Mission(mission)),
                    (mission.file(RESOURCES), Zone::Notes),
                    (mission.file(MEMORIES), Zone::Notes),
                    (dir.path(), Zone::Assignment),
                ]);
            } else {
                zones.push((context.missions_dir().to_owned(), Zone::Missions));
            }
            // These were resolved when the user allowed them, so a later link opens nothing more.
            let allowed = binding.record.iter().flat_map(|claim| &claim.allowed);
            let resolved = zones.into_iter().map(|(root, zone)| (context.resolve(&root), zone));
            let workspace = [(binding.workspace.clone(), Zone::Workspace)].into_iter();
            workspace
                .chain(resolved)
                .chain(allowed.map(|path| (path.clone(), Zone::Allowed)))
                .collect()
        };
        Self { context, claims: context.bindings().iter().map(of_claim).collect() }
    }

    pub fn roots(&self) -> impl Iterator<Item = &ResolvedPath> {
        self.claims.iter().flatten().map(|(root, _)| root)
    }

    /// Whether a path that starts with the text of `prefix` could be in an open zone.
    pub fn may_lead_somewhere_open(&self, prefix: &Path) -> bool {
        let context = self.context;
        let config = context.origin.host.config_dir(context.env);
        let elsewhere =
            ["/tmp".into(), config.join("plans"), config.join("projects"), config.join("memories")];
        let elsewhere = elsewhere
            .into_iter()
            .chain(context.env.path("TMPDIR"))
            .map(|dir| context.resolve(&dir));
        let open = self.roots().filter(|root| self.rule_at(root).allows()).cloned();
        open.chain(elsewhere)
            .chain(["/dev/fd", "/dev/null"].map(ResolvedPath::vouched))
            .any(|root| root.join("").to_string_lossy().starts_with(&*prefix.to_string_lossy()))
    }

    /// With several claims, a path passes if any of them allows it.
    pub fn rule_at(&self, path: &ResolvedPath) -> Rule {
        let by_claim = self.claims.iter().filter_map(|zones| {
            let around = zones.iter().filter(|(root, _)| path.starts_with(root));
            let (root, zone) = around.max_by_key(|(root, _)| root.as_os_str().len())?;
            Some((self.rule_in(*zone, root, path), root.as_os_str().len()))
        });
        let best = by_claim.max_by_key(|(rule, depth)| (rule.allows(), *depth));
        best.map_or_else(|| self.rule_elsewhere(path), |(rule, _)| rule)
    }

    fn rule_in(&self, zone: Zone, root: &Path, path: &ResolvedPath) -> Rule {
        let inside = path.strip_prefix(root).unwrap_or(path);
        match zone {
            Zone::Assignment => Rule::OwnAssignment,
            Zone::Notes if inside.iter().any(is_derived_note) => Rule::Derived,
            Zone::Notes => Rule::SharedNotes,
            Zone::Missions => in_missions(root, inside),
            Zone::Mission(dir) => in_missions(&dir.parent, &Path::new(&dir.slug).join(inside)),
            Zone::Store => Rule::Store,
            Zone::Workspace | Zone::Allowed => {
                self.anothers_worktree(root, path).unwrap_or_else(|| match zone {
                    _ if is_project_state(inside, path) => Rule::ProjectState,
                    Zone::Allowed => Rule::Allowed,
                    _ => Rule::Workspace,
                })
            }
        }
    }

    fn rule_elsewhere(&self, path: &ResolvedPath) -> Rule {
        let context = self.context;
        let tmp = context.resolve(Path::new("/tmp"));
        let tmpdir = context.env.var_os("TMPDIR").map(Path::new);
        if paths::is_stream(path) {
            Rule::Temporary
        } else if path.starts_with(&tmp)
            || tmpdir.is_some_and(|dir| hosts::is_in_narrow_folder(context, path, dir))
        {
            self.anothers_worktree(&tmp, path).unwrap_or(Rule::Temporary)
        } else if context.checkouts().iter().any(|own| is_git_bookkeeping(own, path)) {
            Rule::GitBookkeeping
        } else if hosts::is_own_file(context, path) {
            Rule::HostFiles
        } else {
            let siblings =
                path.ancestors().find(|dir| dir.ends_with(worktrees_folder("".as_ref())));
            siblings.and_then(|root| self.anothers_worktree(root, path)).unwrap_or(Rule::Outside)
        }
    }

    /// Looks for a worktree that another claim holds, between `root` and `path`.
    fn anothers_worktree(&self, root: &Path, path: &ResolvedPath) -> Option<Rule> {
        let nested =
            path.and_above().take_while(|dir| *dir != root).filter(|dir| git::holds_git(dir));
        let recorded = |dir: &Path| {
            self.context.other_claims_within(dir).into_iter().find(|claim| claim.workspace == dir)
        };
        let mut claimed = nested.filter_map(|dir| match recorded(&dir) {
            Some(claim) => Some(claim.assignment),
            None => self.context.locator().in_folder(&dir, None)?.assignment.ok(),
        });
        let is_ours = |dir: &AssignmentDir| self.context.assignments().any(|own| own == dir);
        claimed.find(|dir| !is_ours(dir)).map(Rule::OtherWorktree)
    }
}

/// Whether `path` belongs to a project's `.syntaur/`; `inside` is its part below the zone's root.
/// Deeper in the tree, a folder of that name may be a test fixture, and only what Syntaur would act
/// on there is closed.
fn is_project_state(inside: &Path, path: &Path) -> bool {
    let is_ours =
        |name: Option<&OsStr>| name.is_some_and(|name| name.eq_ignore_ascii_case(PROJECT_DIR));
    let mut upwards = inside.iter().rev();
    let (name, parent) = (upwards.next(), upwards.next());
    is_ours(inside.iter().next())
        || is_ours(name) && path.join("context.json").exists()
        || is_ours(parent)
            && name.is_some_and(|name| {
                ["context.json", "hooks.yaml"].iter().any(|file| name.eq_ignore_ascii_case(file))
            })
}

/// Finds the rule that closes a path in the folder of missions.
fn in_missions(root: &Path, inside: &Path) -> Rule {
    let names: Vec<&OsStr> = inside.iter().collect();
    let assignment = (names.len() > 2)
        .then(|| AssignmentDir::from_path(&root.join(names[..3].iter().collect::<PathBuf>())));
    match (names.as_slice(), assignment.flatten()) {
        (_, Some(other)) => Rule::OtherAssignment(other),
        ([_, name], _) if is_derived_in_mission(name) => Rule::Derived,
        ([_, name], _)
            if ["mission.md", "agent.md", "claude.md"]
                .iter()
                .any(|file| name.eq_ignore_ascii_case(file)) =>
        {
            Rule::MissionFile
        }
        _ => Rule::Store,
    }
}

/// A linked worktree keeps its state in the main checkout's `.git`. That checkout's own HEAD,
/// index, configuration and hooks are not part of it.
fn is_git_bookkeeping(git: &Checkout, path: &Path) -> bool {
    const SHARED: [&str; 7] =
        ["objects", "refs", "reftable", "logs", "packed-refs", "info", "rr-cache"];
    !git.git_dir.starts_with(&git.top)
        && (path.starts_with(&git.git_dir)
            || SHARED.iter().any(|name| path.starts_with(git.common_dir.join(name))))
        && git.git_dir.join("HEAD").is_file()
}
