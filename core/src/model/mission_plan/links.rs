//! A plan's dependencies, in the ways that people and models write them.

use std::collections::{HashMap, HashSet};
use std::iter::Peekable;
use std::ops::{Range, RangeInclusive};

use super::labelled;
use crate::format::document::markdown::Line;
use crate::format::names;
use crate::model::records::criteria;

/// These labels are in bare letters, as [`labelled`] gives them.
const LABELS: [&str; 2] = ["dependson", "dependencies"];
const LOOSE_LABELS: [&str; 7] =
    ["dependon", "depends", "dependency", "blockedby", "requires", "prerequisites", "after"];
/// A shorter word is often one letter away from another by chance.
const MISTYPED_LENGTHS: RangeInclusive<usize> = 5..=100;

/// The names in a `Depends on:` line, or in an item of a list below one.
#[derive(Debug)]
pub struct WrittenLink {
    /// The bytes of its line in the body.
    pub line: Range<usize>,
    names: String,
    /// In other words than the usual, only its names of assignments count, and its text stays.
    pub may_be_prose: bool,
}

/// Reads the links that start at `line`, and takes those of `following` that belong to it. The lines'
/// offsets count from `offset`.
pub fn starting_at<'a>(
    line: &Line,
    following: &mut Peekable<impl Iterator<Item = Line<'a>>>,
    offset: usize,
) -> Vec<WrittenLink> {
    let written = |line: &Line, names: &str, may_be_prose| WrittenLink {
        line: offset + line.start..offset + line.end,
        names: names.to_owned(),
        may_be_prose,
    };
    let (label, value) = labelled(line.text);
    let is_loose = LOOSE_LABELS.contains(&&*label);
    if !is_loose && !LABELS.contains(&&*label) {
        return names_in_sentence(line.text)
            .map(|it| written(line, it, true))
            .into_iter()
            .collect();
    }
    let mut links = vec![written(line, value, is_loose)];
    if value.is_empty() {
        let items = take_list_below(line.text, following);
        // "Dependencies" may list libraries, and another list may start after a gap.
        let mut may_be_prose = label != "dependson";
        let mut end = items.first().map(|first| first.start);
        for item in &items {
            may_be_prose |= end.replace(item.end) != Some(item.start);
            links.push(written(item, item_in(item.text).unwrap_or_default(), may_be_prose));
        }
        if items.is_empty() {
            links.extend(following.peek().map(|next| written(next, next.text, true)));
        }
    }
    links
}

/// Gives the rest of a line that starts with "Depends on", and has no colon.
fn names_in_sentence(line: &str) -> Option<&str> {
    const OPENING: &str = "depends on ";
    let (opening, names) = item_in(line).unwrap_or(line).split_at_checked(OPENING.len())?;
    opening.eq_ignore_ascii_case(OPENING).then_some(names)
}

/// Takes the items that belong to the line `label`, up to one that stands by itself.
fn take_list_below<'a>(
    label: &str,
    lines: &mut Peekable<impl Iterator<Item = Line<'a>>>,
) -> Vec<Line<'a>> {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let is_name = |text: &str| {
        let (label, _) = labelled(text);
        label != "priority" && !LABELS.contains(&&*label)
    };
    let belongs = |line: &Line| {
        let is_sibling = item_in(label).is_some() && indent(line.text) <= indent(label);
        !is_sibling && !criteria::has_box(line.text) && item_in(line.text).is_some_and(is_name)
    };
    let is_blank = |line: &Line| line.text.trim().is_empty();
    let taken = std::iter::from_fn(|| lines.next_if(|line| is_blank(line) || belongs(line)));
    taken.filter(|line| !is_blank(line)).collect()
}

/// Gives the text of a list item that is on one line.
fn item_in(line: &str) -> Option<&str> {
    let (marker, text) = line.trim_start().split_once([' ', '\t'])?;
    let number = marker.strip_suffix(['.', ')']);
    let is_marker =
        ["-", "*", "+"].contains(&marker) || number.is_some_and(|it| it.parse::<u32>().is_ok());
    is_marker.then(|| text.trim())
}

/// The names by which assignments can be referred to, in lower case.
#[derive(Default)]
pub struct Names {
    slugs: HashMap<String, String>,
    /// The [`slips`] of all the names.
    slips: HashSet<String>,
    /// The most pieces into which commas cut one name.
    most_pieces: usize,
}

impl Names {
    fn key(name: &str) -> String {
        let label_of_link = name.trim().strip_prefix('[').and_then(|it| it.split_once("]("));
        let name = label_of_link.map_or(name, |(label, _)| label);
        name.trim().trim_end_matches('.').trim_matches(['`', '"', '*']).to_lowercase()
    }

    pub fn add(&mut self, name: &str, slug: &str) {
        self.most_pieces = self.most_pieces.max(name.split(',').count());
        self.slips.extend(slips(&Self::key(name)));
        self.slugs.insert(Self::key(name), slug.to_owned());
    }

    /// Gives the slugs that the link names, or says which name is unknown.
    pub fn resolve(&self, link: &WrittenLink) -> Result<Vec<String>, String> {
        let with_commas = link.names.replace(" and ", ",");
        let found =
            self.slugs_in(&link.names).or_else(|unknown| match self.slugs_in(&with_commas) {
                Err(_) if link.may_be_prose => self.slugs_in_prose(&with_commas),
                found => found.or(Err(unknown)),
            });
        found.map_err(|unknown| {
            let known = self.slugs.keys().map(String::as_str);
            let near = names::did_you_mean(&Self::key(&unknown), known);
            let near = near.map(|near| format!("; {near}")).unwrap_or_default();
            format!("no assignment of this plan is called \"{}\"{near}", unknown.trim())
        })
    }

    /// A title may have commas of its own, so the longest run of pieces that is a name counts. The
    /// error is the first piece that is no name.
    fn slugs_in(&self, list: &str) -> Result<Vec<String>, String> {
        let pieces: Vec<_> = list.split(',').collect();
        let (mut rest, mut found) = (&pieces[..], Vec::new());
        while let Some(first) = rest.first() {
            let named =
                |count: usize| Some((count, self.slugs.get(&Self::key(&rest[..count].join(",")))?));
            let (count, slug) = match (1..=rest.len().min(self.most_pieces)).rev().find_map(named) {
                Some((count, slug)) => (count, Some(slug.clone())),
                None if ["", "-", "none", "nothing"].contains(&&*Self::key(first)) => (1, None),
                None => return Err((*first).to_owned()),
            };
            found.extend(slug);
            rest = &rest[count..];
        }
        Ok(found)
    }

    /// Passes over the pieces that are no name, unless one looks like a mistyped name.
    fn slugs_in_prose(&self, list: &str) -> Result<Vec<String>, String> {
        let examine = |piece: &str| {
            let key = Self::key(piece);
            let is_mistyped = || slips(&key).iter().any(|it| self.slips.contains(it));
            let known = self.slugs.get(&key).cloned().map(Ok);
            known.or_else(|| is_mistyped().then(|| Err(piece.to_owned())))
        };
        list.split(',').filter_map(examine).collect()
    }
}

/// Lists a name, and what it is without each of its letters. Two names that are one slip of a finger
/// apart have one of these in common, so no name need be compared with all the others.
fn slips(name: &str) -> Vec<String> {
    if !MISTYPED_LENGTHS.contains(&name.len()) {
        return Vec::new();
    }
    let without = |(at, letter): (usize, &str)| [&name[..at], &name[at + letter.len()..]].concat();
    name.match_indices(char::is_alphabetic).map(without).chain([name.to_owned()]).collect()
}
