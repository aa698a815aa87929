//! A host's instruction file, with its frontmatter read as leniently as the hosts read it.

use std::path::Path;

use crate::format::document::Document;
use crate::format::document::value::Value;
use crate::sys::files;

pub struct Instructions {
    pub text: String,
    /// This is `None` if the frontmatter cannot be delimited, as when its `---` never closes. The
    /// hosts take such a file for plain text.
    document: Option<Document>,
}

impl Instructions {
    pub fn parse(path: &Path, text: &str) -> Self {
        let text = text.trim_start_matches(files::BOM).to_owned();
        Self { document: Document::parse(path, text.clone()).ok(), text }
    }

    pub fn body(&self) -> &str {
        self.document.as_ref().map_or(&self.text, Document::body)
    }

    pub fn front(&self) -> &str {
        &self.text[..self.text.len() - self.body().len()]
    }

    /// Returns the number of the first line of the frontmatter that holds `text`, or else 1.
    pub fn line_of(&self, text: &str) -> usize {
        self.front().lines().position(|line| line.contains(text)).unwrap_or(0) + 1
    }

    /// Returns what follows `key:` on its line.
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
        self.field(key).is_some_and(|value| value.eq_ignore_ascii_case("true"))
    }

    /// Reads a list of globs, or globs with commas between them. Returns `None` if the key is
    /// absent or unreadable.
    pub fn globs(&self, key: &str) -> Option<Vec<String>> {
        let value = self.value(key)?;
        let texts = value.items().iter().chain([&value]).filter_map(Value::as_text);
        // A comma between braces is part of its glob, as in `*.{js,ts}`.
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

    /// Returns the globs to which one of Claude Code's rules applies, or `None` if it is always
    /// loaded.
    pub fn claude_scope(&self) -> Option<Vec<String>> {
        self.globs("paths").filter(|globs| globs.iter().any(|glob| glob != "**"))
    }

    /// Says whether a rule in Cursor's form is always loaded.
    pub fn always_applies(&self) -> bool {
        self.flag("alwaysApply")
    }

    /// Says whether the rule in `folder` is sent with every prompt, whatever files the agent
    /// touches.
    pub fn is_always_loaded_from(&self, folder: &Path) -> bool {
        if folder.ends_with(".claude/rules") {
            return self.claude_scope().is_none();
        }
        self.always_applies() && self.globs("pathFilter").is_none_or(|globs| globs.is_empty())
    }
}
