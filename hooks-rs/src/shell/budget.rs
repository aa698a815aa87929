//! The limits that keep any command quick to read. They count work, not time, so a verdict does
//! not depend on how busy the machine is.

use std::cell::Cell;

/// Of command text, not counting heredoc bodies.
pub const MAX_SOURCE_BYTES: usize = 64 << 10;
pub const MAX_SOURCE_COMMANDS: usize = 4000;
pub const MAX_NESTING: usize = 48;
/// Of one variable or substitution.
pub const MAX_VALUE_BYTES: usize = 256 << 10;
/// Turns of one loop. The remaining values share one more.
pub const MAX_TURNS: usize = 256;
/// Results of one brace expansion, and entries looked at by one glob or `find`.
pub const MAX_EXPANSION: usize = 2000;

/// A unit is very roughly a third of a microsecond.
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
    /// Whether there was enough left.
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
