//! The arguments that one word becomes, under construction.

use std::ops::Range;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Quote {
    #[default]
    None,
    Single,
    Double,
}

#[derive(Debug, Default)]
pub struct Field {
    pub text: String,
    /// The unquoted parts that hold wildcards.
    wild: Vec<Range<usize>>,
    /// Quotes make a field even of nothing.
    is_kept: bool,
}

impl Field {
    pub fn has_wildcards(&self) -> bool {
        !self.wild.is_empty()
    }

    /// Gives the text as a glob, in which what was quoted matches only itself.
    pub fn pattern(&self) -> String {
        let (mut pattern, mut copied) = (String::new(), 0);
        for wild in &self.wild {
            pattern += &glob::Pattern::escape(&self.text[copied..wild.start]);
            pattern += &self.text[wild.clone()];
            copied = wild.end;
        }
        pattern + &glob::Pattern::escape(&self.text[copied..])
    }
}

#[derive(Debug, Default)]
pub struct Fields {
    pub quote: Quote,
    pub is_heredoc: bool,
    /// The characters at which a value is split. With `None`, a word stays one field.
    separators: Option<String>,
    done: Vec<Field>,
    current: Field,
}

impl Fields {
    pub fn split_at(separators: String) -> Self {
        Self { separators: Some(separators), ..Self::default() }
    }

    pub fn for_heredoc() -> Self {
        Self { is_heredoc: true, ..Self::default() }
    }

    pub fn splits(&self) -> bool {
        self.separators.is_some() && self.quote == Quote::None
    }

    pub fn open(&mut self, quote: Quote) {
        self.quote = quote;
        self.current.is_kept = true;
    }

    pub fn push_quoted(&mut self, text: &str) {
        self.current.text.push_str(text);
    }

    pub fn push_literal(&mut self, text: &str) {
        let start = self.current.text.len();
        self.push_quoted(text);
        if self.quote == Quote::None && text.contains(['*', '?', '[', ']']) {
            self.current.wild.push(start..start + text.len());
        }
    }

    /// Adds the result of an expansion, which is split unless it is quoted.
    pub fn push_value(&mut self, text: &str) {
        let separators = self.separators.clone().filter(|_| self.splits()).unwrap_or_default();
        if separators.is_empty() {
            return self.push_literal(text);
        }
        for (index, piece) in text.split(|letter| separators.contains(letter)).enumerate() {
            if index > 0 {
                self.end_field();
            }
            self.push_literal(piece);
        }
    }

    /// Marks the gap between two elements of `"$@"`.
    pub fn separate(&mut self) {
        if self.separators.is_some() { self.end_field() } else { self.push_quoted(" ") }
    }

    /// `"$@"` with no elements is no field at all.
    pub fn drop_if_empty(&mut self) {
        self.current.is_kept = false;
    }

    fn end_field(&mut self) {
        let field = std::mem::take(&mut self.current);
        if field.is_kept || !field.text.is_empty() {
            self.done.push(field);
        }
    }

    pub fn finish(mut self) -> Vec<Field> {
        self.end_field();
        self.done
    }
}
