//! Who may do what. The user may do anything; [`Authority::objection`] says which effects an agent
//! has to leave to them.
//!
//! Each op enforces this, so it holds however `syntaur` was reached. The hook asks the same
//! function beforehand, so that a host can put the question to the user.

mod consent;
mod effect;
pub mod inquiry;
mod reach;
mod reviews;
mod rules;
mod signature;

use serde::{Deserialize, Serialize};

pub use self::effect::{Destination, Effect, Privilege};
pub(crate) use self::reviews::note_review;
pub use self::rules::Authority;
pub use self::signature::author;
pub(crate) use self::signature::require_honest;
use crate::error::{Error, Result};
use crate::format::names;
use crate::store::Store;

/// Why an effect is the user's to decide.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Objection {
    pub rule: String,
    pub reason: String,
    /// Whether it stands even where the guard `boundaries` is turned down.
    pub is_fixed: bool,
}

impl Objection {
    fn new(rule: &str, reason: impl Into<String>) -> Self {
        Self { rule: rule.to_owned(), reason: reason.into(), is_fixed: false }
    }

    /// Names exactly this objection in the journal, which must not hold the command's own text.
    pub fn key(&self) -> String {
        format!("{}:{}", self.rule, names::fingerprint(self.reason.as_bytes()))
    }
}

impl Authority<'_> {
    /// Refuses an effect that is the user's to decide, unless they were asked about this very call.
    pub fn require(&self, effect: &Effect) -> Result<()> {
        let stands = |objection: &Objection| objection.is_fixed || self.is_guard_on();
        match self.objection(effect).filter(stands) {
            Some(objection) if !consent::was_given(self.actor, &objection) => {
                Err(Error::NeedsUser { rule: objection.rule, reason: objection.reason })
            }
            _ => Ok(()),
        }
    }
}

/// Refuses the effects unless the store's actor may have all of them.
pub fn require(store: &Store, effects: &[Effect]) -> Result<()> {
    let authority = Authority::of(store);
    effects.iter().try_for_each(|effect| authority.require(effect))
}
