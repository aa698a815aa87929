//! Commenting on a line of the work, and reopening the conversation that did it.

use std::path::{Path, PathBuf};

use crate::error::{Advice, Error, Result};
use crate::format::secrets;
use crate::hosts::Host;
use crate::model::assignment::Assignment;
use crate::model::layout::AssignmentDir;
use crate::model::records::comments::{self, Comment};
use crate::ops::authority::{self, Effect, Privilege};
use crate::ops::claims;
use crate::ops::worktrees::merging::Branch;
use crate::store::sessions::Actor;
use crate::store::{AssignmentFile, Store, recorded_path, repositories};
use crate::sys::git::{Checkout, Git};
use crate::sys::{files, paths};

const MAX_QUOTE_BYTES: usize = 300;

/// Keeps a note on a file of the work, with the text that its line has now.
pub fn comment(
    store: &Store,
    dir: &AssignmentDir,
    path: &Path,
    line: Option<usize>,
    text: &str,
) -> Result<Comment> {
    authority::require(store, &[Effect::Answer(dir.clone())])?;
    let (path, content) = read_file(store, &AssignmentFile::read(dir)?.before, path)?;
    let quote = line.map(|number| {
        let found = content
            .trim_start_matches(files::BOM)
            .lines()
            .nth(number.wrapping_sub(1))
            .map(str::trim);
        let quote = |text: &str| secrets::redacted(text).chars().take(MAX_QUOTE_BYTES).collect();
        found.map(quote).ok_or_else(|| {
            Error::invalid(
                format!(
                    "{} has no line {number}: it has {}",
                    path.display(),
                    content.lines().count()
                ),
                "",
            )
        })
    });
    let comment = Comment {
        path: path.display().to_string(),
        line,
        quote: quote.transpose()?,
        text: text.to_owned(),
        by: store.actor().is_agent.then(|| authority::author(store, dir)),
        addressed: false,
    };
    store.edit_assignment(dir, |file| comments::add(&mut file.document, &comment)).map(|()| comment)
}

/// Takes back an open comment, which is named by its place and its text.
pub fn retract(store: &Store, dir: &AssignmentDir, place: &str, text: &str) -> Result<()> {
    authority::require(store, &[Effect::Answer(dir.clone())])?;
    store.edit_assignment(dir, |file| {
        let was_there = comments::remove(&mut file.document, place, text)?;
        was_there.then_some(()).ok_or_else(|| Error::Stale { what: "the comment".to_owned() })
    })
}

/// Finds the file as the work has it or, if the work deleted it, as the parent does. Returns its
/// path from the top of the checkout, and its text.
fn read_file(store: &Store, work: &Assignment, given: &Path) -> Result<(PathBuf, String)> {
    let checkout = repositories::checkout_of(store, work);
    let recorded = recorded_path(&store.env, work.workspace.worktree_path.as_deref());
    let top = checkout.as_ref().map(|it| it.top.clone()).or(recorded.map(PathBuf::from));
    let top = top.ok_or_else(|| {
        Error::refused(format!("`{}` has no workspace, and so no files", work.dir.slug), "")
    })?;
    // `diff` names files from the top, and a shell completes them from the current directory.
    let from_here = path_clean::clean(store.env.absolute(given));
    let tops = [Some(top.clone()), Checkout::containing(&store.env.cwd).map(|it| it.top)];
    let inside = tops.iter().flatten().find_map(|top| from_here.strip_prefix(top).ok());
    let readings = [Some(path_clean::clean(given)), inside.map(Path::to_owned)];
    let mut readings =
        readings.into_iter().flatten().filter(|it| it.is_relative() && !it.starts_with(".."));

    let branch = Branch::of(&store.env, work);
    let read = |path: &Path| {
        let on_disk = paths::resolve(&top.join(path));
        let from_disk =
            on_disk.starts_with(&top).then(|| files::read_bytes(&on_disk).ok()).flatten();
        from_disk.or_else(|| {
            let own = branch.iter().flat_map(|it| {
                [it.tip().ok().flatten(), it.parent().ok().flatten().map(|parent| parent.commit)]
            });
            let folder = &branch.as_ref().map(|it| &it.checkout).or(checkout.as_ref())?.top;
            let blob = |commit: String| {
                Git::asking(folder)
                    .args(["cat-file", "blob", &format!("{commit}:{}", path.display())])
                    .bytes()
                    .ok()
            };
            own.flatten().chain(["HEAD".to_owned()]).find_map(blob)
        })
    };
    let found = readings.find_map(|path| {
        read(&path).map(|bytes| (path, String::from_utf8_lossy(&bytes).into_owned()))
    });
    found.ok_or_else(|| {
        let hint =
            format!("`syntaur diff {} --stat` lists the files that it changed", work.dir.as_args());
        Error::invalid(
            format!("`{}` has no file {}", work.dir.slug, given.display()),
            Advice::terminal(hint),
        )
    })
}

/// The last conversation that worked on an assignment.
#[derive(Debug)]
pub struct Conversation {
    pub host: Host,
    pub session_id: String,
    /// The folder that it was started in, where its host will look for it.
    pub start_dir: PathBuf,
    pub workspace: PathBuf,
    /// Whether it is still open, so that it cannot be opened again.
    pub is_open: bool,
    /// Whether it still has the claim.
    holds_claim: bool,
}

impl Conversation {
    pub fn last_on(store: &Store, dir: &AssignmentDir) -> Result<Self> {
        let refusal = |cause: &str| {
            let hint = format!(
                "nothing was changed; leave out --resume, then run `syntaur grab {} -- AGENT`",
                dir.as_args()
            );
            Error::refused(
                format!("cannot resume the conversation of `{}`: {cause}", dir.slug),
                Advice::terminal(hint),
            )
        };
        let claim = store.state.last_claim(dir);
        let id = claim.as_ref().and_then(|claim| claim.sessions().last());
        let known = id.and_then(|id| store.state.session(id).presence());
        let (claim, presence) =
            claim.zip(known).ok_or_else(|| refusal("no session is known to have worked on it"))?;
        let host = presence.host.filter(|host| !host.profile().resume_flags.is_empty());
        let host = host
            .filter(|_| !presence.id.starts_with('-'))
            .ok_or_else(|| refusal("its host cannot be told to"))?;
        let start_dir = [presence.start_dir.clone(), claim.workspace.to_path_buf()]
            .into_iter()
            .find(|it| it.is_dir());
        Ok(Self {
            host,
            start_dir: start_dir
                .filter(|_| claim.workspace.is_dir())
                .ok_or_else(|| refusal("its workspace is gone"))?,
            workspace: claim.workspace.into(),
            is_open: presence.has_ended() == Some(false),
            holds_claim: store
                .state
                .claim(dir)?
                .is_some_and(|it| it.is_held_by(Some(&presence.id))),
            session_id: presence.id,
        })
    }

    /// Leaves `text` for a conversation that is still open.
    pub fn tell(&self, store: &Store, text: &str) -> Result<()> {
        store.state.session(&self.session_id).post(&format!("Syntaur: {text}"))
    }

    /// Returns completed work to a conversation that is still open, and has taken up nothing else.
    pub(crate) fn call_back(&self, store: &Store, dir: &AssignmentDir, reason: &str) -> Result<()> {
        let is_busy =
            || store.state.claims().iter().any(|it| it.is_held_by(Some(&self.session_id)));
        if !self.is_open || is_busy() {
            return Ok(());
        }
        self.reserve(&store.as_the_user()?, dir)?;
        self.tell(store, &format!("{dir} is yours again. {reason}"))
    }

    /// Gives it the claim again, if that has ended, since it may start outside the workspace.
    pub fn reserve(&self, store: &Store, dir: &AssignmentDir) -> Result<()> {
        authority::require(store, &[Effect::Privileged(Privilege::RunProgram)])?;
        if self.holds_claim {
            return Ok(());
        }
        let session = store.state.session(&self.session_id);
        let as_its_agent = store
            .as_the_user()?
            .acting_as(Actor::agent(Some(session), Some(self.host)).with_consent());
        claims::grab(&as_its_agent, dir, &claims::GrabRequest::default()).map(drop)
    }

    /// Gives the arguments that make its host open it again, and say `prompt` in it.
    pub fn arguments(&self, prompt: &str) -> Vec<String> {
        let profile = self.host.profile();
        let words = profile.resume_flags.iter().copied().chain([&*self.session_id]);
        words.chain(profile.prompt_flag).chain([prompt]).map(str::to_owned).collect()
    }
}
