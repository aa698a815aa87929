//! Just enough of a few scripting languages to tell code from comments and strings.

mod literals;

use std::path::Path;

use self::literals::{ends_value, heredoc, percent_literal, regex_length, string};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Python,
    JavaScript,
    Ruby,
    Perl,
    Php,
    Awk,
    Shell,
}

impl Language {
    /// Tells the language by the file's extension or, without one, by the interpreter that its
    /// first line names.
    pub fn of(path: &Path, text: &str) -> Option<Self> {
        let extension =
            path.extension().map(|extension| extension.to_string_lossy().to_lowercase());
        let interpreter = || {
            let words = text.lines().next()?.strip_prefix("#!")?.split(['/', ' ']);
            words
                .filter_map(|word| {
                    Self::named(word.trim_end_matches(|letter: char| !letter.is_alphabetic()))
                })
                .next_back()
        };
        if path.ends_with("Rakefile") || path.ends_with("Gemfile") {
            return Some(Self::Ruby);
        }
        extension.map_or_else(interpreter, |extension| Self::named(&extension))
    }

    fn named(name: &str) -> Option<Self> {
        Some(match name {
            "py" | "pyw" | "ipynb" | "python" => Self::Python,
            "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts" | "node" => {
                Self::JavaScript
            }
            "rb" | "rake" | "ruby" => Self::Ruby,
            "php" => Self::Php,
            "sh" | "bash" | "zsh" => Self::Shell,
            _ => return None,
        })
    }

    fn has_slash_comments(self) -> bool {
        matches!(self, Self::JavaScript | Self::Php)
    }

    fn has_regex_literals(self) -> bool {
        matches!(self, Self::JavaScript | Self::Ruby | Self::Perl | Self::Awk)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A name, with its sigil if it has one.
    Name,
    /// `text` is what stands between the quotes.
    String {
        quote: u8,
        interpolates: bool,
    },
    /// A number or a regular expression.
    Literal,
    Symbol,
    Newline,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub start: usize,
}

impl Token<'_> {
    /// Whether it is this name or symbol.
    pub fn is(&self, text: &str) -> bool {
        self.text == text && matches!(self.kind, Kind::Name | Kind::Symbol)
    }
}

const OPERATORS: [&str; 17] = [
    "<<<", "===", "!==", "==", "!=", "=>", "->", "::", ">>", "+=", "<=", ">=", "&&", "||", "=~",
    "?.", ".=",
];

/// Splits `text` into tokens, leaving out comments. The time taken is linear, whatever the text.
pub fn tokens(language: Language, text: &str) -> Vec<Token<'_>> {
    batches(language, text).flatten().collect()
}

/// Gives the tokens some thousands at a time, since all of a large file's would take many times its
/// size. A batch ends with a line, unless that line is very long.
pub fn batches(language: Language, text: &str) -> impl Iterator<Item = Vec<Token<'_>>> {
    let mut position = Position::default();
    std::iter::from_fn(move || {
        (position.at < text.len()).then(|| next_batch(language, text, &mut position))
    })
}

#[derive(Clone, Copy, Default)]
struct Position {
    at: usize,
    /// Up to here, a slash is known to open no regular expression.
    plain_until: usize,
}

fn is_full(batch: &[Token]) -> bool {
    const TOKENS: usize = 32 << 10;
    batch.len() >= 2 * TOKENS
        || batch.len() >= TOKENS && batch[batch.len() - 1].kind == Kind::Newline
}

fn next_batch<'a>(language: Language, text: &'a str, position: &mut Position) -> Vec<Token<'a>> {
    let mut tokens: Vec<Token> = Vec::new();
    let Position { mut at, mut plain_until } = *position;
    while let Some(&byte) = text.as_bytes().get(at).filter(|_| !is_full(&tokens)) {
        let rest = &text[at..];
        let through =
            |end: &str| rest[2..].find(end).map_or(rest.len(), |found| found + 2 + end.len());
        let line = || rest.find('\n').unwrap_or(rest.len());
        let starts_line = at == 0 || text.as_bytes()[at - 1] == b'\n';
        let (kind, length) = match byte {
            b'\n' => (Some(Kind::Newline), 1),
            b' ' | b'\t' | b'\r' => (None, 1),
            // The page around PHP's tags is not code.
            b'<' | b'?'
                if language == Language::Php
                    && (rest.starts_with("?>") || at == 0 && byte == b'<') =>
            {
                (None, rest.find("<?").map_or(rest.len(), |open| open + 2))
            }
            b'\\' | b'@' if language == Language::Php => (None, 1),
            b'\\' => (None, rest.ceil_char_boundary(2)),
            b'#' if starts_comment(language, &text[..at]) => (None, line()),
            b'/' if language.has_slash_comments() && rest.starts_with("//") => (None, line()),
            b'/' if language.has_slash_comments() && rest.starts_with("/*") => {
                (None, through("*/"))
            }
            b'=' if language == Language::Ruby && starts_line && rest.starts_with("=begin") => {
                (None, through("\n=end"))
            }
            b'_' if language == Language::Ruby && starts_line && rest.starts_with("__END__") => {
                (None, rest.len())
            }
            b'/' if language.has_regex_literals()
                && at >= plain_until
                && !ends_value(tokens.last()) =>
            {
                let length = regex_length(rest);
                plain_until = length.map_or_else(|| at + line(), |_| 0);
                length.map_or((Some(Kind::Symbol), 1), |length| (Some(Kind::Literal), length))
            }
            b'$' if language == Language::Ruby && rest[1..].starts_with(['`', '\'', '"']) => {
                (Some(Kind::Name), 2)
            }
            b'%' if language == Language::Ruby
                && let Some((kind, body, length)) = percent_literal(rest, tokens.last(), at) =>
            {
                tokens.push(Token { kind, text: body, start: at });
                (None, length)
            }
            b'<' if let Some((body, length)) = heredoc(language, &text[..at], rest) => {
                let interpolates = !rest[..rest.len().min(5).min(line())].contains('\'');
                tokens.push(Token {
                    kind: Kind::String { quote: b'"', interpolates },
                    text: body,
                    start: at,
                });
                (None, length)
            }
            b'"' | b'\'' | b'`' => {
                let is_prefix = |last: &mut Token| {
                    language == Language::Python
                        && last.kind == Kind::Name
                        && last.text.len() <= 2
                        && last.start + last.text.len() == at
                        && last.text.bytes().all(|letter| b"rbfuRBFU".contains(&letter))
                };
                let prefix = tokens.pop_if(is_prefix).map_or("", |prefix| prefix.text);
                let (body, length) = string(language, rest);
                let interpolates = match language {
                    Language::Python => prefix.contains(['f', 'F']),
                    Language::JavaScript => byte == b'`',
                    Language::Awk => false,
                    _ => byte != b'\'',
                };
                tokens.push(Token {
                    kind: Kind::String { quote: byte, interpolates },
                    text: body,
                    start: at,
                });
                (None, length)
            }
            _ if is_in_name(byte) || byte == b'@' => {
                let length = 1 + rest.bytes().skip(1).take_while(|byte| is_in_name(*byte)).count();
                (Some(if byte.is_ascii_digit() { Kind::Literal } else { Kind::Name }), length)
            }
            b'(' | b')' | b'[' | b']' | b'{' | b'}' | b',' | b';' => (Some(Kind::Symbol), 1),
            _ => (
                Some(Kind::Symbol),
                OPERATORS.iter().find(|op| rest.starts_with(**op)).map_or(1, |op| op.len()),
            ),
        };
        tokens.extend(kind.map(|kind| Token { kind, text: &rest[..length], start: at }));
        at += length;
    }
    *position = Position { at, plain_until };
    tokens
}

/// Whether a `#` that follows `before` starts a comment.
fn starts_comment(language: Language, before: &str) -> bool {
    match language {
        Language::JavaScript => false,
        Language::Shell => before.bytes().last().is_none_or(|last| b" \t\n;&|(".contains(&last)),
        _ => !before.ends_with('$'),
    }
}

/// The bytes below 3 are holes, which stand for text that is not known.
fn is_in_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$') || !byte.is_ascii() || byte < 3
}
