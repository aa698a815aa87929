//! Finding missions and assignments by what they are called.

use std::cmp::Reverse;

use crate::model::assignment::Assignment;
use crate::model::mission::Mission;

/// How well something matches. The variants go from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    /// The text is its title, its slug or its `MISSION/SLUG`.
    Exact,
    ExactButForCase,
    Start,
    /// Each word is somewhere in its names, its mission's, its assignee or its tags.
    Words,
}

pub struct Query {
    text: String,
    lowercase: String,
}

/// A mission, or one of its assignments.
pub type Found<'a> = (&'a Mission, Option<&'a Assignment>);

impl Query {
    pub fn new(text: &str) -> Self {
        Self { text: text.trim().to_owned(), lowercase: text.trim().to_lowercase() }
    }

    /// An empty query fits everything equally.
    pub fn fit(&self, (mission, work): Found) -> Option<Fit> {
        if self.text.is_empty() {
            return Some(Fit::Words);
        }
        let (title, slug) = (mission.head.title.as_str(), mission.dir.slug.as_str());
        let full_name = work.map(|work| work.dir.to_string());
        let names = match work.zip(full_name.as_deref()) {
            Some((work, full_name)) => [work.title.trim(), &work.dir.slug, full_name],
            None => [title.trim(), slug, slug],
        };
        if names.contains(&self.text.as_str()) {
            return Some(Fit::Exact);
        }
        let names = names.map(str::to_lowercase);
        if names.contains(&self.lowercase) {
            return Some(Fit::ExactButForCase);
        }
        if names[..2].iter().any(|name| name.starts_with(&self.lowercase)) {
            return Some(Fit::Start);
        }
        let labels = work.iter().flat_map(|work| work.assignee.iter().chain(&work.tags));
        let others: Vec<_> = labels.map(String::as_str).chain([title]).collect();
        let all = format!("{} {}", names.join(" "), others.join(" ").to_lowercase());
        self.lowercase.split_whitespace().all(|word| all.contains(word)).then_some(Fit::Words)
    }

    /// Lists the best matches. Among equals, what is still open comes first, and then the newest.
    pub fn best<'a>(
        &self,
        missions: impl Iterator<Item = &'a Mission>,
        limit: usize,
    ) -> Vec<(Fit, Found<'a>)> {
        let all = missions.flat_map(|mission| {
            let each = mission.assignments.iter().map(Some);
            [None].into_iter().chain(each).map(move |work| (mission, work))
        });
        let mut matches: Vec<_> = all.filter_map(|it| Some((self.fit(it)?, it))).collect();
        matches.sort_by_key(|(fit, (mission, work))| {
            let state = work.map(|work| (work.status.is_finished(), Reverse(work.updated)));
            (*fit, mission.head.is_archived(), state)
        });
        matches.truncate(limit);
        matches
    }
}
