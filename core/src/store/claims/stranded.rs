//! Sessions that stay under a boundary although no readable claim names them.

use crate::hosts::Host;
use crate::store::claims::record::read;
use crate::store::claims::{Binding, Claim, Locator, Standing};
use crate::store::sessions::Session;
use crate::sys::files;
use crate::sys::paths::ResolvedPath;
use crate::sys::platform::Process;

/// How many clears and forks in a row are followed back.
const MAX_GENERATIONS: usize = 8;

impl Locator<'_> {
    /// Gives the boundaries of the claims in the session's index whose records cannot be read.
    pub(super) fn of_lost_records(&self, session: &Session, keys: &[String]) -> Vec<Binding> {
        let binding = |key: &String| {
            let fault = match read(&self.state.claim_path(key)) {
                Ok(Some(_)) => return None,
                Ok(None) => None,
                Err(error) => Some(error.to_string()),
            };
            let workspace = ResolvedPath::vouched(files::read(&session.index().join(key)).ok()?);
            let workspace = Some(workspace).filter(|it| it.is_absolute())?;
            let mirrored = self
                .in_folder(&workspace, Some(session.id()))
                .filter(|it| it.is_held && it.record.is_none());
            let binding = mirrored.or_else(|| Some(Binding::damaged(&workspace, fault?)))?;
            let repair = binding
                .assignment
                .as_ref()
                .map(|dir| format!(" `syntaur grab {} --force` makes it again.", dir.as_args()));
            let caveat = format!(
                "the record of this session's claim is lost or damaged, so it stays inside {}.{}",
                workspace.display(),
                repair.unwrap_or_default()
            );
            Some(binding.with_caveat(caveat))
        };
        keys.iter().filter_map(binding).collect()
    }

    /// Gives the boundaries that the session has from the one that it goes on from. They hold even
    /// when another fork of that one has been given the claims.
    pub fn inherited(&self, session: &Session) -> Vec<Binding> {
        let binding = |(claim, how): (Claim, Standing)| {
            let caveat = format!(
                "this session goes on from the one that holds {}, and stays inside {}. \
                 `syntaur grab {} --force` moves the claim here.",
                claim.assignment,
                claim.workspace.display(),
                claim.assignment.as_args()
            );
            Binding::of_record(claim, how, false).with_caveat(caveat)
        };
        let of_session = |former: Session| {
            let keys = former.claimed_keys();
            let heir = self.heir(&former).filter(|it| it.id() != session.id());
            let holders = std::iter::once(&former).chain(&heir);
            let claims = holders.flat_map(|it| it.claims_among(&keys, self.resolver));
            Some(
                claims.map(binding).chain(self.of_lost_records(&former, &keys)).collect::<Vec<_>>(),
            )
            .filter(|it| !it.is_empty())
        };
        self.earlier(session).find_map(of_session).unwrap_or_default()
    }

    /// Finds the session to which this one lost a claim by being forked or cleared. It is the same
    /// conversation, so going back must not drop the boundary.
    pub(crate) fn heir(&self, session: &Session) -> Option<Session> {
        let line = |it: &Session| -> Vec<_> {
            self.earlier(it).chain([it.clone()]).map(|it| it.id().to_owned()).collect()
        };
        let is_kin = |holder: &Session| {
            let own = line(session);
            line(holder).iter().any(|id| own.contains(id))
        };
        let keys = session.claimed_keys();
        let holders = keys.iter().filter_map(|key| self.state.latest_claim(key)?.session_id);
        holders.filter(|id| id != session.id()).map(|id| self.state.session(&id)).find(is_kin)
    }

    /// Lists the sessions that this one goes on from, with the latest first. Two may go on from each
    /// other, once the user has gone back from a fork.
    pub(crate) fn earlier(&self, session: &Session) -> impl Iterator<Item = Session> {
        let before = |it: &Session| Some(self.state.session(&it.presence()?.follows?));
        std::iter::successors(self.predecessor(session), before)
            .take_while(|it| it.id() != session.id())
            .take(MAX_GENERATIONS)
    }

    /// On a full disk a session's start leaves no record, and then only its process tells.
    fn predecessor(&self, session: &Session) -> Option<Session> {
        if let Some(known) = session.presence() {
            return Some(self.state.session(&known.follows?));
        }
        let mut hosts = Host::ALL.into_iter().filter(|host| host.runs_one_session());
        self.last_in_process(session, &hosts.find_map(|host| host.process(self.env))?)
    }

    /// Finds the other session that `process` ran last.
    pub(crate) fn last_in_process(&self, session: &Session, process: &Process) -> Option<Session> {
        let all = self.state.presences().unwrap_or_default().into_iter();
        let others = all.filter(|it| it.id != session.id() && it.process.as_ref() == Some(process));
        others.map(|it| self.state.session(&it.id)).max_by_key(Session::last_call)
    }
}

impl Session {
    /// Lifts the boundaries that it has from lost records, or from an earlier session.
    pub(crate) fn forget_strandings(&self) -> crate::Result<()> {
        for key in self.claimed_keys() {
            if !matches!(read(&self.state.claim_path(&key)), Ok(Some(_))) {
                files::remove(&self.index().join(key))?;
            }
        }
        let follower = self.presence().filter(|known| known.follows.is_some());
        follower.map_or(Ok(()), |known| {
            self.record(&crate::store::sessions::Presence { follows: None, ..known })
        })
    }
}
