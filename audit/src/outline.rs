//! Markdown as sentences, code blocks and sections, each with its line.

use std::mem;
use std::ops::Range;
use std::rc::Rc;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd, TextMergeWithOffset};

/// A heading or a lead-in is read again for each sentence below it, so no more of it is kept.
const MAX_SHARED_BYTES: usize = 200;

#[derive(Default)]
pub struct Outline {
    pub sentences: Vec<Sentence>,
    pub blocks: Vec<CodeBlock>,
    pub headings: Vec<Heading>,
    /// HTML comments that stand by themselves, as ranges of the body.
    pub comments: Vec<Range<usize>>,
}

#[derive(Default)]
pub struct Sentence {
    pub line: usize,
    /// The text without markup, except for the backticks around code.
    pub text: String,
    pub mentions: Vec<Mention>,
    /// Whether it is running text, which a heading or a table's row is not.
    pub is_prose: bool,
    /// The headings above it, outermost first.
    pub headings: Rc<[Rc<str>]>,
    /// The sentence that introduces its list. It is empty if there is none.
    pub lead_in: Rc<str>,
}

/// Something in a sentence that may name a file or a command.
pub struct Mention {
    pub form: Form,
    pub text: String,
    pub line: usize,
    /// Where it starts in the sentence's text.
    pub at: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Code,
    Link,
    /// A plain word with a slash in it.
    Word,
    /// An `@path`, whose text leaves out the `@`.
    Import,
}

pub struct CodeBlock {
    /// The number of the first line of code.
    pub line: usize,
    pub language: String,
    pub text: String,
    /// The sentence before it.
    pub lead_in: Rc<str>,
}

impl CodeBlock {
    pub fn is_plain(&self) -> bool {
        is_among(&self.language, "text txt plaintext tree")
    }

    /// Tells whether the block holds commands. One that names no language mostly does.
    pub fn is_shell(&self) -> bool {
        self.language.is_empty() || is_among(&self.language, "sh bash zsh shell console")
    }
}

pub struct Heading {
    pub line: usize,
    pub level: usize,
    pub title: Rc<str>,
    /// Where it starts in the body.
    pub at: usize,
}

impl Outline {
    pub fn of(body: &str, lines_before: usize) -> Self {
        let breaks: Vec<_> = body.match_indices('\n').map(|(at, _)| at).collect();
        let mut reader = Reader::default();
        let parser = Parser::new_ext(body, Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS);
        for (event, range) in TextMergeWithOffset::new(parser.into_offset_iter()) {
            let line = lines_before + 1 + breaks.partition_point(|at| *at < range.start);
            if event == Event::Start(Tag::HtmlBlock) {
                let html = &body[range.clone()];
                if html.trim_start().starts_with("<!--")
                    && let Some(end) = html.find("-->")
                {
                    reader.outline.comments.push(range.start..range.start + end + "-->".len());
                }
            }
            reader.take(event, line, range.start);
        }
        reader.outline
    }
}

#[derive(Default)]
struct Reader {
    outline: Outline,
    sentence: Sentence,
    block: Option<CodeBlock>,
    /// The heading that is open at each level.
    open: Vec<(usize, Rc<str>)>,
    headings: Rc<[Rc<str>]>,
    lead_ins: Vec<Rc<str>>,
    /// The end of the latest sentence, which may turn out to introduce a list or a block.
    last: Rc<str>,
    in_link: bool,
    in_row_or_heading: bool,
}

impl Reader {
    fn take(&mut self, event: Event, line: usize, at: usize) {
        match event {
            Event::Text(text) => match &mut self.block {
                Some(block) => block.text.push_str(&text),
                None => self.words(&text, line),
            },
            Event::Code(code) => {
                if !self.in_link {
                    self.mention(Form::Code, &code, line);
                }
                self.push(&format!("`{code}`"), line);
            }
            Event::SoftBreak | Event::HardBreak => self.space(),
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                self.mention(Form::Link, &dest_url, line);
                self.in_link = true;
            }
            Event::End(TagEnd::Link | TagEnd::Image) => self.in_link = false,
            Event::Start(Tag::CodeBlock(kind)) => {
                self.end_sentence();
                let (line, language) = match kind {
                    CodeBlockKind::Fenced(info) => {
                        (line + 1, info.split([' ', ',']).next().unwrap_or("").to_lowercase())
                    }
                    CodeBlockKind::Indented => (line, String::new()),
                };
                let lead_in = self.last.clone();
                self.block = Some(CodeBlock { line, language, text: String::new(), lead_in });
            }
            Event::End(TagEnd::CodeBlock) => self.outline.blocks.extend(self.block.take()),
            Event::Start(Tag::List(_)) => {
                self.end_sentence();
                let is_lead_in = self.last.ends_with(':') || !self.lead_ins.is_empty();
                self.lead_ins.push(if is_lead_in { self.last.clone() } else { Rc::default() });
            }
            Event::End(TagEnd::List(_)) => drop(self.lead_ins.pop()),
            Event::Start(Tag::Heading { .. } | Tag::TableHead | Tag::TableRow) => {
                self.end_sentence();
                self.in_row_or_heading = true;
            }
            Event::End(TagEnd::TableCell) => self.push(" | ", line),
            Event::End(TagEnd::Heading(level)) => self.end_heading(level as usize, line, at),
            Event::End(TagEnd::Paragraph | TagEnd::Item | TagEnd::TableHead | TagEnd::TableRow) => {
                self.end_sentence();
            }
            _ => {}
        }
    }

    fn words(&mut self, text: &str, line: usize) {
        // An import may have an escaped space in it.
        for (index, word) in text.replace("\\ ", "\0").split([' ', '\t']).enumerate() {
            if index > 0 {
                self.space();
            }
            let word = word.replace('\0', " ");
            if let Some(path) = word.strip_prefix('@') {
                self.mention(Form::Import, path, line);
            } else if word.contains('/') && !self.in_link {
                self.mention(Form::Word, &word, line);
            }
            self.push(&word, line);
        }
    }

    fn space(&mut self) {
        let text = &self.sentence.text;
        let is_short_form = ["e.g.", "i.e.", "vs.", "..."].iter().any(|end| text.ends_with(end));
        if text.ends_with(['.', '!', '?']) && !is_short_form && !self.in_row_or_heading {
            self.end_sentence();
        } else if !text.is_empty() {
            self.sentence.text.push(' ');
        }
    }

    fn push(&mut self, text: &str, line: usize) {
        if self.sentence.text.is_empty() {
            self.sentence.line = line;
        }
        self.sentence.text.push_str(text);
    }

    fn mention(&mut self, form: Form, text: &str, line: usize) {
        let at = self.sentence.text.len();
        self.sentence.mentions.push(Mention { form, text: text.to_owned(), line, at });
    }

    fn end_heading(&mut self, level: usize, line: usize, at: usize) {
        let title = self.sentence.text.trim();
        let title: Rc<str> = title[..title.floor_char_boundary(MAX_SHARED_BYTES)].into();
        self.open.retain(|(open, _)| *open < level);
        self.open.push((level, title.clone()));
        self.headings = self.open.iter().map(|(_, title)| title.clone()).collect();
        self.outline.headings.push(Heading { line, level, title, at });
        self.end_sentence();
    }

    fn end_sentence(&mut self) {
        let mut sentence = mem::take(&mut self.sentence);
        sentence.is_prose = !mem::take(&mut self.in_row_or_heading);
        if !sentence.text.is_empty() || !sentence.mentions.is_empty() {
            sentence.headings = self.headings.clone();
            sentence.lead_in = self.lead_ins.last().cloned().unwrap_or_default();
            let text = sentence.text.trim_end();
            let start = text.floor_char_boundary(text.len().saturating_sub(MAX_SHARED_BYTES));
            self.last = text[start..].into();
            self.outline.sentences.push(sentence);
        }
    }
}

/// Splits a text into lower-case words, without the punctuation around them.
pub fn words(text: &str) -> Vec<String> {
    let bare = |word: &str| {
        let word = word.trim_matches(|letter: char| !letter.is_alphanumeric());
        (!word.is_empty()).then(|| word.to_lowercase().replace('’', "'"))
    };
    text.split_whitespace().filter_map(bare).collect()
}

/// Tells whether `word` is in `list`, whose words are separated by spaces.
pub fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}
