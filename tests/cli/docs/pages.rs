//! The repository's markdown. The parser's own tests, in `cli/commands/documented.rs`, read it too.

use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");
/// What people read.
pub const MANUAL: [&str; 3] = ["README.md", "CHANGELOG.md", "docs"];
/// What agents read.
pub const AGENT_TEXTS: [&str; 6] =
    ["skills", "references", "plugin-claude", "plugin-codex", "install/src", "core/templates"];

pub struct Page {
    /// From the top of the repository.
    pub path: PathBuf,
    text: String,
}

pub struct Code {
    /// `PATH:LINE`.
    pub place: String,
    /// `None` for a span within a line.
    pub language: Option<String>,
    pub text: String,
}

impl Page {
    pub fn read(path: &Path) -> Self {
        Self { path: path.into(), text: fs::read_to_string(Path::new(ROOT).join(path)).unwrap() }
    }

    pub fn all(places: &[&str]) -> Vec<Self> {
        let walk = |place| ignore::Walk::new(Path::new(ROOT).join(place)).map(Result::unwrap);
        let paths = places.iter().flat_map(walk).map(ignore::DirEntry::into_path);
        paths
            .filter(|path| path.extension().is_some_and(|kind| kind == "md"))
            .map(|path| Self::read(path.strip_prefix(ROOT).unwrap()))
            .collect()
    }

    /// Each with the offset at which it starts.
    pub fn events(&self) -> impl Iterator<Item = (Event<'_>, usize)> {
        let options = Options::ENABLE_TABLES | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
        let events = Parser::new_ext(&self.text, options).into_offset_iter();
        events.map(|(event, range)| (event, range.start))
    }

    pub fn place(&self, offset: usize) -> String {
        format!("{}:{}", self.path.display(), self.text[..offset].matches('\n').count() + 1)
    }

    pub fn code(&self) -> Vec<Code> {
        let (mut found, mut events) = (Vec::new(), self.events());
        while let Some((event, offset)) = events.next() {
            let (language, text) = match event {
                Event::Code(text) => (None, text.into_string()),
                Event::Start(Tag::CodeBlock(kind)) => {
                    let language = match kind {
                        CodeBlockKind::Fenced(language) => language.into_string(),
                        CodeBlockKind::Indented => String::new(),
                    };
                    (Some(language), text_until(TagEnd::CodeBlock, &mut events))
                }
                _ => continue,
            };
            found.push(Code { place: self.place(offset), language, text });
        }
        found
    }
}

pub fn text_until<'a>(end: TagEnd, events: impl Iterator<Item = (Event<'a>, usize)>) -> String {
    let inside = events.map(|(event, _)| event).take_while(|event| *event != Event::End(end));
    inside
        .filter_map(|event| match event {
            Event::Text(text) | Event::Code(text) => Some(text.into_string()),
            _ => None,
        })
        .collect()
}
