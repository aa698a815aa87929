//! A whole mission in one markdown file: `# Title` and an overview, then a `##` section for each
//! assignment.

use std::collections::HashMap;
use std::iter::Peekable;

use crate::error::{Error, Result};
use crate::format::document::Document;
use crate::format::document::markdown::{self, Line, Section};
use crate::format::names;
use crate::model::dependencies;
use crate::model::records::criteria;
use crate::model::status::Priority;
use crate::model::templates::NewAssignment;

/// These labels are in bare letters, as [`labelled`] gives them.
const LINK_LABELS: [&str; 2] = ["dependson", "dependencies"];
const LOOSE_LINK_LABELS: [&str; 7] =
    ["dependon", "depends", "dependency", "blockedby", "requires", "prerequisites", "after"];

#[derive(Debug)]
pub struct MissionPlan {
    pub title: String,
    pub overview: String,
    pub assignments: Vec<Planned>,
}

#[derive(Debug, Default)]
pub struct Planned {
    pub title: String,
    pub slug: String,
    pub objective: String,
    pub criteria: Vec<String>,
    pub priority: Priority,
    pub depends_on: Vec<String>,
    written_links: Vec<WrittenLink>,
}

/// The names in a `Depends on:` line, or in an item of a list below one.
#[derive(Debug)]
struct WrittenLink {
    /// The offset of the line in the body.
    at: usize,
    names: String,
    /// In other words than the usual, the line is a link only if it names assignments.
    may_be_prose: bool,
}

impl Planned {
    pub fn as_new<'a>(&'a self, repository: Option<&'a str>) -> NewAssignment<'a> {
        NewAssignment {
            title: &self.title,
            slug: Some(&self.slug),
            priority: self.priority,
            depends_on: &self.depends_on,
            objective: Some(&self.objective),
            criteria: &self.criteria,
            repository,
        }
    }
}

impl MissionPlan {
    /// Every error names its line.
    pub fn parse(document: &Document) -> Result<Self> {
        let (body, reader) = (document.body(), Reader(document));
        if let Some(doubt) = document.doubt() {
            return Err(doubt);
        }
        let (head, mut parts) = (markdown::sections(body, 1), markdown::sections(body, 2));
        let head = match &head[..] {
            [head]
                if parts.first().is_none_or(|first| first.start > head.start)
                    && !head.title.is_empty() =>
            {
                head
            }
            [_, second, ..] => {
                return Err(reader.fault(
                    second.start,
                    "a plan has one `# Title`; an assignment starts with `##`",
                ));
            }
            _ => return Err(reader.fault(0, "a plan starts with `# Title`")),
        };
        let intro = head.content.start..parts.first().map_or(body.len(), |first| first.start);
        let mut overview = body[intro].to_owned();
        if parts.first().is_some_and(|first| names::same_word(first.title, "overview")) {
            overview.push_str(&body[parts.remove(0).content]);
        }
        if parts.is_empty() {
            return Err(
                reader.fault(head.start, "the plan has no assignments; give each a `## Title`")
            );
        }
        let mut titles = HashMap::new();
        let mut assignments = Vec::new();
        for part in &parts {
            let planned = reader.assignment(part, &titles)?;
            titles.insert(planned.slug.clone(), planned.title.clone());
            assignments.push(planned);
        }
        reader.link(&mut assignments)?;
        Ok(Self { title: head.title.to_owned(), overview, assignments })
    }
}

struct Reader<'a>(&'a Document);

impl Reader<'_> {
    /// `offset` is in the body.
    fn fault(&self, offset: usize, cause: impl Into<String>) -> Error {
        let text = self.0.text();
        let line = text[..text.len() - self.0.body().len() + offset].matches('\n').count() + 1;
        Error::malformed(self.0.path(), line, cause)
    }

    /// `titles` has the earlier assignments, by their slugs.
    fn assignment(&self, part: &Section, titles: &HashMap<String, String>) -> Result<Planned> {
        let (body, title) = (self.0.body(), without_label(part.title));
        let slug = names::free_slug(title, None, |slug| titles.get(slug).cloned())
            .map_err(|error| self.fault(part.start, error.to_string()))?;
        if titles.contains_key(&slug) {
            return Err(
                self.fault(part.start, format!("an earlier assignment is called \"{title}\" too"))
            );
        }
        let mut planned = Planned { title: title.to_owned(), slug, ..Planned::default() };
        let boxes = criteria::checkboxes(body, part.content.clone());
        let mut taken: Vec<_> = boxes.iter().map(|found| found.item.clone()).collect();
        planned.criteria = boxes.into_iter().map(|found| found.text).collect();
        let mut lines = markdown::structural_lines(&body[part.content.clone()]).peekable();
        while let Some(line) = lines.next() {
            let (at, mut end) = (part.content.start + line.start, line.end);
            let (label, value) = labelled(line.text);
            match label.as_str() {
                label if LINK_LABELS.contains(&label) || LOOSE_LINK_LABELS.contains(&label) => {
                    let may_be_prose = LOOSE_LINK_LABELS.contains(&label);
                    let mut link = |line: &Line, names: &str| {
                        let (at, names) = (part.content.start + line.start, names.to_owned());
                        planned.written_links.push(WrittenLink { at, names, may_be_prose });
                        end = line.end;
                    };
                    link(&line, value);
                    if value.is_empty() {
                        for item in take_list_below(line.text, &mut lines) {
                            link(&item, item_in(item.text).unwrap_or_default());
                        }
                        // The line below the label may have the names without a list.
                        let below = lines.peek().filter(|_| end == line.end);
                        let names = below.map(|it| it.text.to_owned());
                        let link = |names| WrittenLink { at, names, may_be_prose: true };
                        planned.written_links.extend(names.map(link));
                    }
                    if may_be_prose {
                        continue;
                    }
                }
                "priority" => {
                    let cause =
                        || format!("`{value}` is not a priority; use {}", Priority::CHOICES);
                    planned.priority =
                        Priority::parse(value).ok_or_else(|| self.fault(at, cause()))?;
                }
                "objective" | "criteria" | "acceptancecriteria" if value.is_empty() => {}
                _ => {
                    let link = |names| WrittenLink { at, names, may_be_prose: true };
                    planned.written_links.extend(names_in_sentence(line.text).map(link));
                    continue;
                }
            }
            taken.push(at..part.content.start + end);
        }
        taken.sort_by_key(|range| range.start);
        let mut copied = part.content.start;
        for range in taken {
            planned.objective.push_str(&body[copied..range.start.max(copied)]);
            copied = copied.max(range.end);
        }
        planned.objective.push_str(&body[copied..part.content.end]);
        Ok(planned)
    }

    /// Turns the titles and slugs after `Depends on:` into slugs, and refuses a cycle.
    fn link(&self, all: &mut [Planned]) -> Result<()> {
        let mut known = Names::default();
        for planned in all.iter() {
            known.add(&planned.title, &planned.slug);
            known.add(&planned.slug, &planned.slug);
        }
        for planned in all.iter_mut() {
            for link in &planned.written_links {
                let with_commas = link.names.replace(" and ", ",");
                let slugs =
                    match known.slugs_in(&link.names).or_else(|_| known.slugs_in(&with_commas)) {
                        Ok(slugs) => slugs,
                        Err(_) if link.may_be_prose && !known.has_any_in(&with_commas) => continue,
                        Err(cause) => return Err(self.fault(link.at, cause)),
                    };
                for slug in slugs {
                    if !planned.depends_on.contains(&slug) {
                        planned.depends_on.push(slug);
                    }
                }
            }
        }
        let by_slug: HashMap<_, _> =
            all.iter().map(|planned| (planned.slug.as_str(), planned)).collect();
        let links_of = |slug: &str| &by_slug[slug].depends_on[..];
        match dependencies::cycles_among(all.iter().map(|it| it.slug.as_str()), &links_of).first() {
            Some(cycle) => Err(self.fault(
                by_slug[cycle[0]].written_links[0].at,
                format!("the dependencies form a cycle: {}", cycle.join(" -> ")),
            )),
            None => Ok(()),
        }
    }
}

/// The names by which assignments can be referred to, in lower case.
#[derive(Default)]
struct Names {
    slugs: HashMap<String, String>,
    /// The most pieces into which commas cut one name.
    most_pieces: usize,
}

impl Names {
    fn key(name: &str) -> String {
        let label_of_link = name.trim().strip_prefix('[').and_then(|it| it.split_once("]("));
        let name = label_of_link.map_or(name, |(label, _)| label);
        name.trim().trim_end_matches('.').trim_matches(['`', '"', '*']).to_lowercase()
    }

    fn add(&mut self, name: &str, slug: &str) {
        self.most_pieces = self.most_pieces.max(name.split(',').count());
        self.slugs.insert(Self::key(name), slug.to_owned());
    }

    fn has_any_in(&self, list: &str) -> bool {
        list.split(',').any(|name| self.slugs.contains_key(&Self::key(name)))
    }

    /// A title may have commas of its own, so the longest run of pieces that is a name counts.
    fn slugs_in(&self, list: &str) -> Result<Vec<String>, String> {
        let pieces: Vec<_> = list.split(',').collect();
        let (mut rest, mut found) = (&pieces[..], Vec::new());
        while let Some(first) = rest.first() {
            let named =
                |count: usize| Some((count, self.slugs.get(&Self::key(&rest[..count].join(",")))?));
            let (count, slug) = match (1..=rest.len().min(self.most_pieces)).rev().find_map(named) {
                Some((count, slug)) => (count, Some(slug.clone())),
                None if ["", "-", "none", "nothing"].contains(&&*Self::key(first)) => (1, None),
                None => {
                    let near = names::did_you_mean(
                        &Self::key(first),
                        self.slugs.keys().map(String::as_str),
                    );
                    let near = near.map(|near| format!("; {near}")).unwrap_or_default();
                    return Err(format!(
                        "no assignment of this plan is called \"{}\"{near}",
                        first.trim()
                    ));
                }
            };
            found.extend(slug);
            rest = &rest[count..];
        }
        Ok(found)
    }
}

/// Splits a line such as `- **Depends on:** A` into its label, in bare letters, and its value.
fn labelled(line: &str) -> (String, &str) {
    let (label, value) = line.split_once(':').unwrap_or((line, ""));
    let is_plain = !label.contains('[');
    let label = if is_plain { markdown::letters_of(label) } else { String::new() };
    (label, value.trim_start_matches(['*', '_']).trim())
}

/// Gives the rest of a line that starts with "Depends on", and has no colon.
fn names_in_sentence(line: &str) -> Option<String> {
    const OPENING: &str = "depends on ";
    let (opening, names) = item_in(line).unwrap_or(line).split_at_checked(OPENING.len())?;
    opening.eq_ignore_ascii_case(OPENING).then(|| names.to_owned())
}

/// Gives the text of a list item that is on one line.
fn item_in(line: &str) -> Option<&str> {
    let (marker, text) = line.trim_start().split_once([' ', '\t'])?;
    let number = marker.strip_suffix(['.', ')']);
    let is_marker =
        ["-", "*", "+"].contains(&marker) || number.is_some_and(|it| it.parse::<u32>().is_ok());
    is_marker.then(|| text.trim())
}

/// Takes the items that belong to the line `label`, up to one that stands by itself.
fn take_list_below<'a>(
    label: &str,
    lines: &mut Peekable<impl Iterator<Item = Line<'a>>>,
) -> Vec<Line<'a>> {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let is_name = |text: &str| {
        !["[ ]", "[x]", "[X]"].iter().any(|it| text.starts_with(it))
            && labelled(text).0 != "priority"
    };
    let belongs = |line: &Line| {
        let is_sibling = item_in(label).is_some() && indent(line.text) <= indent(label);
        !is_sibling && item_in(line.text).is_some_and(is_name)
    };
    let is_blank = |line: &Line| line.text.trim().is_empty();
    let taken = std::iter::from_fn(|| lines.next_if(|line| is_blank(line) || belongs(line)));
    taken.filter(|line| !is_blank(line)).collect()
}

/// Takes `Assignment:` or `Assignment 2:` off the front of a heading.
fn without_label(title: &str) -> &str {
    let is_label = |start: &str| {
        names::same_word(
            start.trim_end_matches(|it: char| it.is_ascii_digit() || it == ' '),
            "assignment",
        )
    };
    title
        .split_once(':')
        .filter(|(start, _)| is_label(start))
        .map_or(title, |(_, rest)| rest.trim())
}
