//! What flows through a pipe. Anything that takes a look at the disk waits until it is needed,
//! so `find . | wc -l` costs nothing.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::disk::Disk;
use crate::effects::{Change, holes};

/// How many filters may wait on one another.
const MAX_DEFERRED: usize = 32;

#[derive(Clone, Default)]
pub struct Stream {
    pieces: Vec<Piece>,
    deferred: usize,
    /// The first line, where it is certain which one that is. In a listed or sorted text it is not.
    pub first_line: Option<Rc<str>>,
}

#[derive(Clone)]
enum Piece {
    Text(Rc<str>),
    /// The text of a file as it is on the real disk.
    File(PathBuf),
    Later(Rc<dyn Fn(&Disk) -> String>),
}

impl<S: AsRef<str>> From<S> for Stream {
    fn from(text: S) -> Self {
        Self::of(Piece::Text(text.as_ref().into()))
    }
}

impl Stream {
    fn of(piece: Piece) -> Self {
        Self { first_line: None, pieces: vec![piece], deferred: 0 }
    }

    pub fn file(path: &Path) -> Self {
        Self::of(Piece::File(path.to_owned()))
    }

    pub fn lines<S: AsRef<str>>(lines: &[S]) -> String {
        lines.iter().flat_map(|line| [line.as_ref(), "\n"]).collect()
    }

    pub fn later(text: impl Fn(&Disk) -> String + 'static) -> Self {
        Self::of(Piece::Later(Rc::new(text)))
    }

    pub fn through(self, filter: impl Fn(&str) -> String + 'static) -> Self {
        let deferred = self.deferred + 1;
        if deferred > MAX_DEFERRED {
            return holes::UNKNOWN.into();
        }
        Self {
            deferred,
            ..Self::later(move |disk| {
                let text = self.text(disk);
                if disk.budget.spend(32 + text.len() / 16) {
                    filter(&text)
                } else {
                    holes::UNKNOWN.into()
                }
            })
        }
    }

    /// Turns this into output that may or may not have been printed.
    pub fn or_not(self) -> Self {
        if self.pieces.is_empty() { self } else { self.through(Self::some_lines) }
    }

    /// Stands for the same lines in another order, which will do for a list of paths but not for a
    /// file's text.
    pub fn reordered(self) -> Self {
        self.through(str::to_owned)
    }

    pub fn len(&self) -> usize {
        self.pieces.len()
    }

    /// Makes one line that stands for whichever lines of `text` are picked.
    pub fn some_lines(text: &str) -> String {
        let lines: Vec<&str> = text.lines().collect();
        if lines.is_empty() { String::new() } else { holes::blur(&lines) + "\n" }
    }

    pub fn append(&mut self, more: Self) {
        const MAX_PIECES: usize = 4096;
        if self.pieces.is_empty() {
            self.first_line = more.first_line;
        }
        self.deferred = self.deferred.max(more.deferred);
        self.pieces.extend(more.pieces);
        if self.pieces.len() > MAX_PIECES {
            *self = holes::UNKNOWN.into();
        }
    }

    pub fn text(&self, disk: &Disk) -> String {
        self.joined(disk, |piece| match piece {
            Piece::Text(text) => text.to_string(),
            Piece::File(path) => disk.read(path),
            Piece::Later(text) => text(disk),
        })
    }

    /// Gives the text that the command itself spells out, with holes for the rest.
    pub fn spelled(&self, disk: &Disk) -> String {
        self.joined(disk, |piece| match piece {
            Piece::Text(text) => text.to_string(),
            _ => holes::UNKNOWN.to_owned(),
        })
    }

    fn joined(&self, disk: &Disk, text_of: impl Fn(&Piece) -> String) -> String {
        let mut joined = String::new();
        for text in self.pieces.iter().map(text_of) {
            if !disk.budget.spend_copying(text.len()) {
                return joined + holes::UNKNOWN;
            }
            joined = if joined.is_empty() { text } else { joined + &text };
        }
        joined
    }

    /// Tells what a file becomes if this replaces its text.
    pub fn as_change(&self, disk: &Disk) -> Change {
        match self.pieces.as_slice() {
            [Piece::File(from)] => Change::Copy { from: from.clone(), is_move: false },
            _ => Change::Whole(self.spelled(disk).into()),
        }
    }
}
