//! The parts of a body that carry no structure, which are code blocks and comments, and the
//! mistakes that would make them hide more than was meant.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

use super::markdown::{heading, letters_of};
use super::spans;

pub const CONFLICT: &str = "git's conflict markers are still here; resolve the conflict";
/// Each mistake costs another parse, so after this many the rest counts as plain text.
const MAX_MISTAKES: usize = 8;
/// The sections of assignment.md, as [`letters_of`] gives their titles.
const SECTIONS: [&str; 6] =
    ["acceptancecriteria", "questionsandanswers", "progress", "objective", "context", "links"];
/// How many of [`SECTIONS`], from the first on, are read for the items that they list.
const LISTING_SECTIONS: usize = 3;

#[derive(Default)]
pub struct Blocks {
    /// The blocks in order, each from its opening mark to the end of its closing one.
    pub hidden: Vec<Range<usize>>,
    /// The opening mark of the first block that is never closed. It counts as plain text.
    pub unclosed: Option<usize>,
}

impl Blocks {
    pub fn of(text: &str) -> Self {
        let mut blocks = Self::default();
        if !may_have_any(text) {
            return blocks;
        }
        // Fences count inside HTML elements too, so the parser is not shown any.
        let mut source = text.replace('<', "x").replace("x!--", "<!--");
        for _ in 0..MAX_MISTAKES {
            blocks.hidden = parse(&source);
            let Some(index) = first_unclosed(&source, &blocks.hidden) else { break };
            let start = blocks.hidden[index].start;
            blocks.hidden.truncate(index);
            blocks.unclosed.get_or_insert(start);
            source.replace_range(start..=start, "x");
        }
        blocks
    }
}

/// Says cheaply whether `text` could have a block. Most bodies have none, and listing thousands
/// should not parse them.
fn may_have_any(text: &str) -> bool {
    let stays_open = |rest: &str| rest.lines().next().is_none_or(|line| !line.contains("-->"));
    text.contains("```") || text.contains("~~~") || text.split("<!--").skip(1).any(stays_open)
}

fn parse(source: &str) -> Vec<Range<usize>> {
    let block = |(event, range): (Event, Range<usize>)| {
        let text = source[range.clone()].trim_start();
        let is_block = match event {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) => true,
            Event::Start(Tag::HtmlBlock) => !text.lines().next()?.contains("-->"),
            _ => false,
        };
        is_block.then(|| range.end - text.len()..range.end)
    };
    Parser::new(source).into_offset_iter().filter_map(block).collect()
}

/// Finds the index of the first block that is not closed. A block that lacks its own closing mark
/// runs on to a later block's, or to the end.
fn first_unclosed(source: &str, blocks: &[Range<usize>]) -> Option<usize> {
    let starts = [0].into_iter().chain(blocks.iter().map(|block| block.end));
    let ends = blocks.iter().map(|block| block.start).chain([source.len()]);
    let visible: Vec<_> =
        starts.zip(ends).flat_map(|(from, to)| sections(&source[from..to])).collect();
    let hides_a_section = |block: &str| {
        let is_lost = |index| index < LISTING_SECTIONS && !visible.contains(&index);
        !visible.is_empty() && sections(block).any(is_lost)
    };
    blocks.iter().position(|block| {
        let text = &source[block.clone()];
        !is_closed(text) || hides_a_section(text) || block.end == source.len() && runs_on(source)
    })
}

/// Says whether the last block would take in text after `source`. Its last line may only look like a
/// closing mark, as an indented one does.
fn runs_on(source: &str) -> bool {
    let longer = format!("{source}\nx");
    parse(&longer).last().is_some_and(|block| block.end == longer.len())
}

/// Gives the index in [`SECTIONS`] of each of their headings in `text`.
fn sections(text: &str) -> impl Iterator<Item = usize> {
    let titles = text.lines().filter_map(heading).filter(|(level, _)| *level == 2);
    titles.filter_map(|(_, title)| SECTIONS.iter().position(|known| *known == letters_of(title)))
}

fn is_closed(block: &str) -> bool {
    let Some(fence) = fence_of(block) else { return block.contains("-->") };
    let lines = block.trim_end().lines().skip(1);
    let mut fences =
        lines.filter(|line| line.trim_start_matches([' ', '\t', '>']).starts_with(fence));
    // A fence with a language opens a block, and so cannot be meant to lie inside this one.
    let is_bare = |line: &str| line.trim_end().ends_with(fence);
    fences.clone().next().is_some() && fences.all(is_bare)
}

/// Returns the backticks or tildes with which `line` opens a code block, if it does.
pub fn fence_of(line: &str) -> Option<&str> {
    let mark = line.chars().next().filter(|mark| matches!(mark, '`' | '~'))?;
    let info = line.trim_start_matches(mark);
    let fence = &line[..line.len() - info.len()];
    let is_code_span = mark == '`' && info.lines().next().is_some_and(|info| info.contains('`'));
    (fence.len() >= 3 && !is_code_span).then_some(fence)
}

pub fn is_conflict_marker(line: &str) -> bool {
    let is_marker = |rest: &str| rest.is_empty() || rest.starts_with(' ');
    ["<<<<<<<", ">>>>>>>"].iter().any(|mark| line.strip_prefix(mark).is_some_and(is_marker))
}

/// Finds the offset and the cause of a mistake that leaves the structure of `body` in doubt.
pub fn doubt(body: &str) -> Option<(usize, &'static str)> {
    let blocks = Blocks::of(body);
    if let Some(at) = blocks.unclosed {
        let is_comment = body[at..].starts_with('<');
        let cause = if is_comment {
            "this comment is never closed"
        } else {
            "this code fence is never closed"
        };
        return Some((at, cause));
    }
    if !body.contains("<<<<<<<") && !body.contains(">>>>>>>") {
        return None;
    }
    let marker = visible_lines(body, blocks).find(|line| is_conflict_marker(line.text))?;
    Some((marker.start, CONFLICT))
}

pub fn visible_lines(text: &str, blocks: Blocks) -> impl Iterator<Item = spans::Line<'_>> {
    let mut hidden = blocks.hidden.into_iter().peekable();
    spans::lines(text, 0..text.len()).filter(move |line| {
        while hidden.next_if(|block| block.end <= line.start).is_some() {}
        hidden.peek().is_none_or(|block| block.start >= line.end)
    })
}

/// Finds each list item of `text`, with all the lines that belong to it, in order of their starts.
pub fn list_items(text: &str) -> Vec<Range<usize>> {
    let items = Parser::new(text).into_offset_iter();
    items.filter_map(|(event, range)| (event == Event::Start(Tag::Item)).then_some(range)).collect()
}
