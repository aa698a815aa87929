//! A whole mission in one markdown file: `# Title` and an overview, then a `##` section for each
//! assignment.

mod links;

use std::collections::HashMap;

use self::links::{Names, WrittenLink};
use crate::error::{Error, Result};
use crate::format::document::Document;
use crate::format::document::markdown::{self, Section};
use crate::format::names;
use crate::model::dependencies;
use crate::model::records::criteria;
use crate::model::status::Priority;
use crate::model::templates::NewAssignment;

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
            let written = links::starting_at(&line, &mut lines, part.content.start);
            taken.extend(written.iter().filter(|it| !it.may_be_prose).map(|it| it.line.clone()));
            planned.written_links.extend(written);
            let at = part.content.start + line.start;
            let (label, value) = labelled(line.text);
            match label.as_str() {
                "priority" => {
                    let cause =
                        || format!("`{value}` is not a priority; use {}", Priority::CHOICES);
                    planned.priority =
                        Priority::parse(value).ok_or_else(|| self.fault(at, cause()))?;
                }
                "objective" | "criteria" | "acceptancecriteria" if value.is_empty() => {}
                _ => continue,
            }
            taken.push(at..part.content.start + line.end);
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
                for slug in
                    known.resolve(link).map_err(|cause| self.fault(link.line.start, cause))?
                {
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
                by_slug[cycle[0]].written_links[0].line.start,
                format!("the dependencies form a cycle: {}", cycle.join(" -> ")),
            )),
            None => Ok(()),
        }
    }
}

/// Splits a line such as `- **Depends on:** A` into its label, in bare letters, and its value.
fn labelled(line: &str) -> (String, &str) {
    let (label, value) = line.split_once(':').unwrap_or((line, ""));
    let is_plain = !label.contains('[');
    let label = if is_plain { markdown::letters_of(label) } else { String::new() };
    (label, value.trim_start_matches(['*', '_']).trim())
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
