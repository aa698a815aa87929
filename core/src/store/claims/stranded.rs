//! Sessions that stay under a boundary although no readable claim names them.

use crate::error::Result;
use crate::hosts::Host;
use crate::store::claims::record::read;
use crate::store::claims::{Binding, Claim, Locator};
use crate::store::sessions::Session;
use crate::sys::files::{self, Batch};
use crate::sys::platform::Process;

impl Locator<'_> {
    /// Gives the boundaries of a session that holds no claim. `keys` are those of its index.
    pub(super) fn strandings(&self, session: &Session, keys: &[String]) -> Vec<Binding> {
        let of_index = |session: &Session, keys: &[String]| -> Vec<_> {
            keys.iter().filter_map(|key| self.of_entry(session, key)).collect()
        };
        let own = of_index(session, keys);
        if !own.is_empty() || session.presence().is_some() {
            return own;
        }
        // On a full disk a session's start leaves no record, and then only its process tells.
        let mut hosts = Host::ALL.into_iter().filter(|host| host.runs_one_session());
        let process = hosts.find_map(|host| host.process(self.env));
        let former = process.and_then(|process| self.last_in_process(session, &process));
        former.map(|it| of_index(&it, &it.claimed_keys())).unwrap_or_default()
    }

    /// Lists the entries of the session's index that bind whichever session goes on from it.
    pub(crate) fn keys_to_hand_on(&self, session: &Session) -> Vec<String> {
        let mut keys = session.claimed_keys();
        keys.retain(|key| self.of_entry(session, key).is_some());
        keys
    }

    /// Puts `session` under the boundaries of `former`. Returns whether there were any.
    pub(crate) fn hand_on(&self, former: &Session, session: &Session) -> Result<bool> {
        let keys = self.keys_to_hand_on(former);
        let mut batch = Batch::default();
        for key in &keys {
            session.stage_entry(key, &files::read(&former.index().join(key))?, &mut batch)?;
        }
        batch.commit()?;
        Ok(!keys.is_empty())
    }

    fn of_entry(&self, session: &Session, key: &str) -> Option<Binding> {
        let shared = session.claim_of_conversation(key).map(of_shared_claim);
        shared.or_else(|| self.of_lost_record(session, key))
    }

    /// Gives the boundary of a claim in the session's index whose record cannot be read.
    fn of_lost_record(&self, session: &Session, key: &str) -> Option<Binding> {
        let fault = match read(&self.state.claim_path(key)) {
            Ok(Some(_)) => return None,
            Ok(None) => None,
            Err(error) => Some(error.to_string()),
        };
        let workspace = session.workspace_in_entry(key)?;
        let mirrored = self
            .in_folder(&workspace, Some(session.id()))
            .filter(|it| it.record.is_none() && (it.is_held || it.assignment.is_ok()));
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
    }

    /// Finds the other session that `process` ran last. A subagent may make calls after its
    /// session's end, so the end counts where there is one.
    pub(crate) fn last_in_process(&self, session: &Session, process: &Process) -> Option<Session> {
        let all = self.state.presences().unwrap_or_default().into_iter();
        let others = all.filter(|it| it.id != session.id() && it.process.as_ref() == Some(process));
        let last =
            others.max_by_key(|it| it.ended.or_else(|| self.state.session(&it.id).last_call()));
        last.map(|it| self.state.session(&it.id))
    }
}

fn of_shared_claim(claim: Claim) -> Binding {
    let caveat = format!(
        "another session of this conversation holds {}, so this one stays inside {}. \
         `syntaur grab {} --force` moves the claim here.",
        claim.assignment,
        claim.workspace.display(),
        claim.assignment.as_args()
    );
    let standing = claim.standing();
    Binding::of_record(claim, standing, false).with_caveat(caveat)
}

impl Session {
    /// Lifts the boundaries that it has from lost records, or from another session of its conversation.
    pub(crate) fn forget_strandings(&self) -> Result<()> {
        for key in self.claimed_keys() {
            if !matches!(read(&self.state.claim_path(&key)), Ok(Some(_))) {
                files::remove(&self.index().join(key))?;
            }
        }
        self.stop_sharing()
    }
}
