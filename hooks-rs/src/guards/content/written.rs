//! A file as a call would leave it, and which of its lines the call adds.

use std::borrow::Cow;
use std::cell::{Cell, OnceCell};
use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use syntaur_core::model::verdict::Verdict;
pub(super) use syntaur_core::policy::exemptions::{is_allowed, line_around};
use syntaur_core::policy::{Guard, Policy};
use syntaur_core::sys::env::Env;
use syntaur_core::sys::files::BOM;
use syntaur_core::sys::git::FileVersion;

use crate::effects::{Change, Effect, Extent, Operation, Texts, notebook, unix};
use crate::guards::{Finding, MAX_FINDINGS, shown};

const MAX_COPIED_BYTES: u64 = 256 << 10;

/// A file's text before and after a change, with LF line endings.
#[derive(Debug, Default)]
pub struct Draft<'a> {
    pub before: Cow<'a, str>,
    pub after: Cow<'a, str>,
    pub is_new: bool,
    /// Whether the texts are only the part that changes.
    pub is_fragment: bool,
    /// The file from which the text is copied, in which case the call adds none of its own.
    pub copied_from: Option<PathBuf>,
    /// Whether the text is a notebook's markdown cell.
    pub is_prose: bool,
}

fn without_bom<'a>(text: impl Into<Cow<'a, str>>) -> Cow<'a, str> {
    let text = text.into();
    text.strip_prefix(BOM).map(|rest| rest.to_owned().into()).unwrap_or(text)
}

impl<'a> Draft<'a> {
    /// `before` is `None` for a new file.
    pub fn new(before: Option<&'a str>, after: &'a str) -> Self {
        let clean = |text| without_bom(unix(text));
        Self {
            is_new: before.is_none(),
            before: clean(before.unwrap_or_default()),
            after: clean(after),
            ..Self::default()
        }
    }

    /// Makes the draft of a version that git knows. A file that moves out of the tests or an
    /// excluded path counts as new, since none of its text was held to the full rules.
    pub fn of_version(version: &'a FileVersion, policy: &Policy, text: &'a str) -> Self {
        let spares = |path: &Path| {
            super::is_test_data(policy.relative(path)) || policy.excludes(Guard::Secrets, path)
        };
        let was_spared =
            version.former_path.as_deref().is_some_and(spares) && !spares(&version.path);
        Self::new(version.before.as_deref().filter(|_| !was_spared), text)
    }

    pub(super) fn of(effect: &'a Effect, may_read: bool) -> Option<Self> {
        let Operation::Write(change) = &effect.operation else { return None };
        if effect.extent != Extent::Entry || *change == Change::Git {
            return None;
        }
        let is_read = match change {
            Change::Copy { from, .. } => {
                may_read && from.metadata().is_ok_and(|found| found.len() <= MAX_COPIED_BYTES)
            }
            Change::Sed { .. } => may_read,
            _ => true,
        };
        let texts = is_read.then(|| effect.partial_texts()).flatten();
        let is_fragment = texts.is_none();
        let Texts { mut before, after } = texts.unwrap_or_else(|| change.fragments());
        let is_new = (is_fragment || before.is_empty()) && effect.path.symlink_metadata().is_err();
        let mut copied_from = None;
        let mut is_prose = false;
        match change {
            Change::Copy { from, .. } => {
                before = after.to_string();
                copied_from = Some(from.clone());
            }
            Change::Hunks { moved_from: Some(from), .. } if !is_fragment => {
                before =
                    unix(syntaur_core::sys::files::read(from).unwrap_or_default()).into_owned();
            }
            Change::Cell { is_code, replaces, .. } => {
                let old = replaces.as_ref().and_then(|id| {
                    notebook::find_cell(&syntaur_core::sys::files::read(&effect.path).ok()?, id)
                });
                is_prose = is_code.or(old.as_ref().map(|cell| cell.is_code)) == Some(false);
                let old = old.filter(|cell| cell.is_code != is_prose);
                before = old.map(|cell| unix(cell.source).into_owned()).unwrap_or_default();
            }
            _ => {}
        }
        Some(Self {
            before: without_bom(before),
            after: without_bom(after),
            is_new,
            is_fragment,
            copied_from,
            is_prose,
        })
    }
}

pub struct Written<'a> {
    pub env: &'a Env,
    pub policy: &'a Policy,
    /// The file's path, with its links resolved.
    pub path: &'a Path,
    pub draft: &'a Draft<'a>,
    /// All the effects of the same call.
    pub(super) siblings: &'a [Effect],
    /// The whole lines of the new text outside which nothing differs.
    pub(super) changed: Range<usize>,
    /// For each line of `changed`, how many more of it there are than before.
    pub(super) surplus: OnceCell<HashMap<&'a str, isize>>,
    /// The last offset whose line was counted, and the number of that line, to count on from.
    pub(super) cursor: Cell<(usize, usize)>,
}

impl<'a> Written<'a> {
    pub fn new(env: &'a Env, policy: &'a Policy, path: &'a Path, draft: &'a Draft) -> Self {
        let (before, after) = (draft.before.as_bytes(), draft.after.as_bytes());
        let same = |(old, new): &(&u8, &u8)| old == new;
        let is_newline = |byte: &u8| *byte == b'\n';
        let head = before.iter().zip(after).take_while(same).count();
        let start = after[..head].iter().rposition(is_newline).map_or(0, |at| at + 1);
        let tail =
            before[start..].iter().rev().zip(after[start..].iter().rev()).take_while(same).count();
        let end = after[after.len() - tail..]
            .iter()
            .position(is_newline)
            .map_or(after.len(), |at| after.len() - tail + at);
        let changed = if before == after { 0..0 } else { start..end };
        Self {
            env,
            policy,
            path,
            draft,
            siblings: &[],
            changed,
            surplus: OnceCell::new(),
            cursor: Cell::new((0, 1)),
        }
    }

    pub(super) fn text(&self) -> &'a str {
        &self.draft.after
    }

    pub(super) fn changed_text(&self) -> &'a str {
        &self.text()[self.changed.clone()]
    }

    pub(super) fn name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().to_lowercase()
    }

    pub(super) fn line_around(&self, at: usize) -> &'a str {
        line_around(self.text(), at)
    }

    /// Whether the line at offset `at` is added. One that is only moved or indented anew is not.
    pub(super) fn is_added(&self, at: usize) -> bool {
        if !self.changed.contains(&at) {
            return false;
        }
        if self.draft.before.is_empty() {
            return true;
        }
        let surplus = self.surplus.get_or_init(|| self.count_surplus());
        surplus.get(self.line_around(at).trim()).is_some_and(|count| *count > 0)
    }

    fn count_surplus(&self) -> HashMap<&'a str, isize> {
        let Draft { before, after, .. } = self.draft;
        let unchanged_tail = after.len() - self.changed.end;
        let old = before.get(self.changed.start..before.len().saturating_sub(unchanged_tail));
        let mut surplus = HashMap::new();
        for (text, step) in [(self.changed_text(), 1), (old.unwrap_or(before), -1)] {
            for line in text.lines() {
                *surplus.entry(line.trim()).or_insert(0) += step;
            }
        }
        surplus
    }

    fn line_number(&self, at: usize) -> usize {
        let (from, line) =
            Some(self.cursor.get()).filter(|(from, _)| *from <= at).unwrap_or((0, 1));
        let line = line + self.text()[from..at].matches('\n').count();
        self.cursor.set((at, line));
        line
    }

    /// Reports the first hit on each added line. `hits` must come in order. No finding quotes its
    /// line, which may hold a secret.
    pub(super) fn report(&self, guard: Guard, hits: impl IntoIterator<Item = Hit>) -> Vec<Finding> {
        let mut findings = Vec::new();
        let mut line_end = 0;
        for hit in hits {
            // One line of a minified file must not be looked at again for each hit on it.
            if hit.at < line_end {
                continue;
            }
            line_end = self.text()[hit.at..].find('\n').map_or(usize::MAX, |end| hit.at + end);
            if self.is_added(hit.at) {
                findings.extend(self.finding(guard, hit));
            }
            if findings.len() == MAX_FINDINGS {
                break;
            }
        }
        findings
    }

    /// Turns `hit` into a finding, unless a comment on its line allows it.
    pub(super) fn finding(&self, guard: Guard, hit: Hit) -> Option<Finding> {
        let text = self.line_around(hit.at);
        if is_allowed(text, guard, &hit.rule) {
            return None;
        }
        let line = (!self.draft.is_fragment).then(|| self.line_number(hit.at));
        let place = format!(
            "{}{}",
            shown(self.policy.relative(self.path)),
            line.map(|line| format!(":{line}")).unwrap_or_default()
        );
        let finding = Finding::new(&hit.rule, hit.at_most, hit.problem, hit.advice).at(self.path);
        let identity = format!("{}\0{}", self.path.display(), text.trim());
        Some(Finding { place: Some(place), line, identity, ..finding })
    }
}

/// Something wrong at a byte offset.
pub(super) struct Hit {
    pub at: usize,
    pub rule: String,
    pub at_most: Verdict,
    pub problem: String,
    pub advice: String,
}

impl Hit {
    pub fn new(
        at: usize,
        rule: &str,
        problem: impl Into<String>,
        advice: impl Into<String>,
    ) -> Self {
        Self {
            at,
            rule: rule.to_owned(),
            at_most: Verdict::Deny,
            problem: problem.into(),
            advice: advice.into(),
        }
    }
}

/// Gives each line with its offset, and without the white space at its end.
pub(super) fn lines_of(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut next = 0;
    text.split_inclusive('\n').map(move |line| {
        let start = next;
        next += line.len();
        (start, line.trim_end())
    })
}
