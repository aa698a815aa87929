//! An instruction file, with its frontmatter read as leniently as the hosts read it.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use syntaur_core::document::Document;
use syntaur_core::document::value::Value;
use syntaur_core::{Result, files};

use super::outline::{Outline, is_among};

/// Text formats: what Claude Code imports, and what makes a word a file's name.
const EXTENSIONS: &str = "md mdx mdc txt rst adoc json jsonc yaml yml toml xml csv ini cfg conf \
    env lock html css scss js jsx mjs cjs ts tsx mts cts vue svelte astro py pyi rb go rs java kt \
    kts scala swift c h cc cpp hpp cs php ex exs lua dart sh bash zsh ps1 sql graphql proto gradle";

pub fn has_text_extension(path: &Path) -> bool {
    path.extension()
        .is_some_and(|found| is_among(&found.to_string_lossy().to_lowercase(), EXTENSIONS))
}

pub struct Source {
    /// With links resolved.
    pub path: PathBuf,
    pub text: String,
    /// `None` if it opens with a `---` that never closes, which the hosts take for text.
    document: Option<Document>,
    outline: OnceCell<Outline>,
}

impl Source {
    pub fn read(path: &Path) -> Result<Self> {
        let text = files::read(path)?.trim_start_matches(files::BOM).to_owned();
        let document = Document::parse(path, text.clone()).ok();
        Ok(Self { path: path.to_owned(), text, document, outline: OnceCell::new() })
    }

    pub fn body(&self) -> &str {
        self.document.as_ref().map_or(&self.text, Document::body)
    }

    fn front(&self) -> &str {
        &self.text[..self.text.len() - self.body().len()]
    }

    pub fn outline(&self) -> &Outline {
        self.outline.get_or_init(|| Outline::of(self.body(), self.front().lines().count()))
    }

    /// The first line of the frontmatter that holds `text`.
    pub fn line_of(&self, text: &str) -> usize {
        self.front().lines().position(|line| line.contains(text)).unwrap_or(0) + 1
    }

    /// What follows `key:` on its line.
    pub fn raw_field(&self, key: &str) -> Option<&str> {
        let mut lines = self.front().lines();
        lines.find_map(|line| Some(line.strip_prefix(key)?.strip_prefix(':')?.trim()))
    }

    /// A one-line value that is not YAML, such as `*.ts`, counts as it stands.
    fn value(&self, key: &str) -> Option<Value> {
        let raw = self.raw_field(key)?;
        let parsed = self.document.as_ref()?.frontmatter().and_then(|front| front.value(key));
        parsed.ok().or_else(|| (!raw.is_empty()).then(|| Value::Text(raw.to_owned())))
    }

    pub fn field(&self, key: &str) -> Option<String> {
        self.value(key)?.as_text().map(|text| text.trim().to_owned())
    }

    pub fn flag(&self, key: &str) -> bool {
        self.field(key).is_some_and(|value| value == "true")
    }

    /// A list of globs, or globs with commas between them. `None` if absent or unreadable.
    pub fn globs(&self, key: &str) -> Option<Vec<String>> {
        let value = self.value(key)?;
        let texts = value.items().iter().chain([&value]).filter_map(Value::as_text);
        let mut depth = 0;
        let mut ends_glob = |letter| {
            depth += i32::from(letter == '{') - i32::from(letter == '}');
            letter == ',' && depth == 0
        };
        let mut globs = Vec::new();
        for text in texts {
            let parts = text.split(&mut ends_glob).map(|glob| glob.trim_matches([' ', '"', '\'']));
            globs.extend(parts.filter(|glob| !glob.is_empty()).map(str::to_owned));
        }
        Some(globs)
    }
}
