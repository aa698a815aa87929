//! Commenting on a line of the work, and reopening the conversation that did it.

use std::path::{Path, PathBuf};

use crate::error::{Advice, Error, Result};
use crate::format::document::Document;
use crate::format::secrets;
use crate::hosts::Host;
use crate::model::assignment::Assignment;
use crate::model::layout::{AssignmentDir, MISSION, MissionDir};
use crate::model::records::comments::{self, Comment};
use crate::ops::authority::{self, Effect, Privilege};
use crate::ops::claims;
use crate::ops::runs::MissionBranch;
use crate::ops::worktrees::merging::Branch;
use crate::store::derived::Shows;
use crate::store::sessions::Actor;
use crate::store::{Store, recorded_path, repositories};
use crate::sys::git::Checkout;
use crate::sys::{files, paths};

const MAX_QUOTE_BYTES: usize = 300;

/// What the user has to say of a file, or of one line of it.
#[derive(Clone, Copy, Debug)]
pub struct NewComment<'a> {
    pub path: &'a Path,
    pub line: Option<usize>,
    /// What the line said when it was shown. If it says something else by now, nothing is saved.
    pub seen: Option<&'a str>,
    pub text: &'a str,
}

/// Keeps a note on a file of the work, with the text that its line has now. `dir` may stand for a
/// mission's branch [as a whole](crate::model::layout::MissionDir::as_a_whole).
pub fn comment(store: &Store, dir: &AssignmentDir, new: &NewComment) -> Result<Comment> {
    authority::require(store, &[Effect::Answer(dir.clone())])?;
    let (path, bytes) = if dir.is_whole_mission() {
        read_from_branch(store, &dir.mission, new.path)?
    } else {
        read_file(store, &Assignment::read(dir)?, new.path)?
    };
    let content = String::from_utf8_lossy(&bytes);
    let comment = Comment {
        path: path.display().to_string(),
        line: new.line,
        quote: new.line.map(|number| quote(&content, number, new)).transpose()?,
        text: new.text.to_owned(),
        by: store.actor().is_agent.then(|| authority::author(store, dir)),
        addressed: false,
    };
    edit_comments(store, dir, |file| comments::add(file, &comment)).map(|()| comment)
}

fn quote(content: &str, number: usize, new: &NewComment) -> Result<String> {
    let found = content.trim_start_matches(files::BOM).lines().nth(number.wrapping_sub(1));
    let is_as_seen =
        |seen: &str| found.is_some_and(|line| line.split_whitespace().eq(seen.split_whitespace()));
    if !new.seen.is_none_or(is_as_seen) {
        return Err(Error::Stale { what: "the line".to_owned() });
    }
    let line = found.ok_or_else(|| {
        let (path, count) = (new.path.display(), content.lines().count());
        Error::invalid(format!("{path} has no line {number}: it has {count}"), "")
    })?;
    Ok(secrets::redacted(line.trim()).chars().take(MAX_QUOTE_BYTES).collect())
}

/// Takes back an open comment, which is named by its place and its text.
pub fn retract(store: &Store, dir: &AssignmentDir, place: &str, text: &str) -> Result<()> {
    authority::require(store, &[Effect::Answer(dir.clone())])?;
    edit_comments(store, dir, |file| {
        let was_there = comments::remove(file, place, text)?;
        was_there.then_some(()).ok_or_else(|| Error::Stale { what: "the comment".to_owned() })
    })
}

/// The comments on a mission's branch wait in mission.md, until they are sent back.
fn edit_comments(
    store: &Store,
    dir: &AssignmentDir,
    edit: impl FnOnce(&mut Document) -> Result<()>,
) -> Result<()> {
    if !dir.is_whole_mission() {
        return store.edit_assignment(dir, |file| edit(&mut file.document));
    }
    store.change_showing(&dir.mission, || {
        let mut head = Document::read(&dir.mission.file(MISSION))?;
        edit(&mut head)?;
        store.write(head.path(), head.text()).map(|()| ((), Shows::Nowhere))
    })
}

/// Finds the file as the mission's branch has it or, if that deleted it, as its parent does.
fn read_from_branch(store: &Store, dir: &MissionDir, given: &Path) -> Result<(PathBuf, Vec<u8>)> {
    let (branch, path) = (MissionBranch::existing(store, dir)?, path_clean::clean(given));
    let found = ends_of(&branch).find_map(|commit| branch.checkout.file_at(&commit, &path));
    let missing = || Error::invalid(format!("{} has no file {}", branch.name, given.display()), "");
    Ok((path, found.ok_or_else(missing)?))
}

/// Gives the branch's last commit, and then that of its parent.
fn ends_of(branch: &Branch) -> impl Iterator<Item = String> {
    let parent = branch.parent().ok().flatten().map(|parent| parent.commit);
    [branch.tip().ok().flatten(), parent].into_iter().flatten()
}

/// Finds the file as the work has it or, if the work deleted it, as the parent does. Returns its
/// path from the top of the checkout, and its content.
fn read_file(store: &Store, work: &Assignment, given: &Path) -> Result<(PathBuf, Vec<u8>)> {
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
            let checkout = branch.as_ref().map(|it| &it.checkout).or(checkout.as_ref())?;
            let mut commits = branch.iter().flat_map(ends_of).chain(["HEAD".to_owned()]);
            commits.find_map(|commit| checkout.file_at(&commit, path))
        })
    };
    let found = readings.find_map(|path| read(&path).map(|bytes| (path, bytes)));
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
