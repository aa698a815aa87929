//! The limits that keep any command quick to read. They count work, not time, so a verdict does
//! not depend on how busy the machine is.

use std::cell::Cell;

/// How much command text is parsed, not counting heredoc bodies.
pub const MAX_SOURCE_BYTES: usize = 64 << 10;
pub const MAX_SOURCE_COMMANDS: usize = 4000;
pub const MAX_NESTING: usize = 48;
/// How large the value of one variable or substitution may be.
pub const MAX_VALUE_BYTES: usize = 256 << 10;
/// How many turns of one loop are followed. The remaining values share one more.
pub const MAX_TURNS: usize = 256;
/// How many words one brace expansion may make, and how many entries one glob or `find` looks at.
pub const MAX_EXPANSION: usize = 2000;

/// How much work one call may take. A unit is very roughly a third of a microsecond.
const UNITS: usize = 150_000;
pub const PER_COMMAND: usize = 12;
pub const PER_WORD: usize = 2;
pub const PER_SYSTEM_CALL: usize = 10;
pub const PER_PROCESS: usize = 8000;
const COPIED_BYTES_PER_UNIT: usize = 512;

#[derive(Debug, Default)]
pub struct Budget {
    spent: Cell<usize>,
    fell_short: Cell<bool>,
}

impl Budget {
    /// Counts `units` of work, and returns whether there were enough left.
    pub fn spend(&self, units: usize) -> bool {
        self.spent.set(self.spent.get().saturating_add(units));
        self.spent.get() <= UNITS || self.fall_short()
    }

    pub fn spend_copying(&self, bytes: usize) -> bool {
        self.spend(1 + bytes / COPIED_BYTES_PER_UNIT)
    }

    /// Notes that a limit left something out. Returns false.
    pub fn fall_short(&self) -> bool {
        self.fell_short.set(true);
        false
    }

    pub fn fell_short(&self) -> bool {
        self.fell_short.get()
    }
}
