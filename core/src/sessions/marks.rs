//! What a session has been told already.

use std::io::ErrorKind;

use super::Session;
use crate::names;
use crate::platform::{self, Access};

impl Session {
    /// True for one caller only, of all that ask about `subject`. Where that cannot be remembered,
    /// as without a store, it is true every time.
    pub fn is_first_time(&self, subject: &[&str]) -> bool {
        let dir = self.dir.join("told");
        let mark = dir.join(names::fingerprint(subject.join("\0").as_bytes()));
        let _ = self.state.ensure(&dir);
        !platform::create_new(&mark, Access::Private)
            .is_err_and(|error| error.kind() == ErrorKind::AlreadyExists)
    }
}
