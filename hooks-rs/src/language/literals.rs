//! Where strings and regular expressions end.

use super::{Kind, Language, Token};

/// Whether the last token ends a value, in which case a slash after it divides.
pub fn ends_value(last: Option<&Token>) -> bool {
    last.is_some_and(|last| match last.kind {
        Kind::Name => !["return", "if", "unless", "typeof", "case", "when", "split", "s", "m"]
            .contains(&last.text),
        Kind::Symbol => [")", "]", "}", "<"].contains(&last.text),
        Kind::Newline => false,
        Kind::String { .. } | Kind::Literal => true,
    })
}

pub fn regex_length(text: &str) -> Option<usize> {
    let (mut bytes, mut is_in_class) = (text.bytes().enumerate().skip(1), false);
    while let Some((at, byte)) = bytes.next().filter(|(_, byte)| *byte != b'\n') {
        match byte {
            b'\\' => _ = bytes.next().filter(|(_, byte)| *byte != b'\n')?,
            b'[' | b']' => is_in_class = byte == b'[',
            b'/' if !is_in_class => return Some(at + 1),
            _ => {}
        }
    }
    None
}

/// Reads the string that opens `text`. Returns its body, and its length with the quotes.
pub fn string(language: Language, text: &str) -> (&str, usize) {
    let is_triple =
        language == Language::Python && (text.starts_with("\"\"\"") || text.starts_with("'''"));
    let quote = &text[..if is_triple { 3 } else { 1 }];
    // An apostrophe in JSX text must not swallow the file.
    let ends_with_line =
        !is_triple && quote != "`" && matches!(language, Language::Python | Language::JavaScript);
    let mut bytes = text.bytes().enumerate().skip(quote.len());
    // Ruby's `#{}` may hold quotes of its own.
    let nests = language == Language::Ruby && quote != "'";
    let mut depth = 0_usize;
    while let Some((at, byte)) = bytes.next() {
        if byte == b'\\' && (language, quote) != (Language::Shell, "'") {
            bytes.next();
        } else if byte == b'{' && nests && (depth > 0 || text.as_bytes()[at - 1] == b'#') {
            depth += 1;
        } else if depth > 0 {
            depth = if byte == b'\n' { 0 } else { depth - usize::from(byte == b'}') };
        } else if byte == b'\n' && ends_with_line {
            return (&text[quote.len()..at], at);
        } else if byte == quote.as_bytes()[0] && text[at..].starts_with(quote) {
            return (&text[quote.len()..at], at + quote.len());
        }
    }
    (&text[quote.len()..], text.len())
}

/// Reads Ruby's `%w[a b]`, `%(text)` and their like. Returns the kind, the body and the whole
/// length.
pub fn percent_literal<'a>(
    text: &'a str,
    last: Option<&Token>,
    at: usize,
) -> Option<(Kind, &'a str, usize)> {
    let letter = text.as_bytes().get(1).copied().filter(|letter| b"qQwWiIrx".contains(letter));
    let start = 2 + usize::from(letter.is_some());
    let open = *text.as_bytes().get(start - 1)?;
    let close = b")]}>|!/"[b"([{<|!/".iter().position(|known| *known == open)?];
    // After a value it is a remainder, but `puts %(a)` is a call.
    let is_argument =
        last.is_some_and(|last| last.kind == Kind::Name && last.start + last.text.len() < at);
    if letter.is_none() && ends_value(last) && !is_argument {
        return None;
    }
    let mut bytes = text.bytes().enumerate().skip(start);
    let mut depth = 0;
    let mut end = text.len();
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            _ if byte == close && depth == 0 => {
                end = at;
                break;
            }
            _ => depth += i64::from(byte == open) - i64::from(byte == close),
        }
    }
    let kind = match letter {
        Some(b'x') => Kind::String { quote: b'`', interpolates: true },
        Some(b'q') => Kind::String { quote: b'\'', interpolates: false },
        Some(b'Q') | None => Kind::String { quote: b'"', interpolates: true },
        Some(_) => Kind::Literal,
    };
    Some((kind, &text[start..end], text.len().min(end + 1)))
}

/// Reads a heredoc from its `<<NAME`. Returns the body, and the length up to the line that ends it.
/// What follows the name on its line is passed over.
pub fn heredoc<'a>(language: Language, before: &str, text: &'a str) -> Option<(&'a str, usize)> {
    let opening = match language {
        Language::Php => text.strip_prefix("<<<")?,
        Language::Ruby | Language::Perl | Language::Shell => text.strip_prefix("<<")?,
        _ => return None,
    };
    let is_arithmetic = || {
        let line = before[before.floor_char_boundary(before.len().saturating_sub(200))..]
            .rsplit('\n')
            .next();
        line.is_some_and(|line| line.contains("(("))
    };
    // Without one of these signs, `<<name` is more often a shift.
    let is_marked = language == Language::Php
        || opening.starts_with(['~', '-'])
        || language == Language::Shell && !is_arithmetic();
    let opening = opening.trim_start_matches(['~', '-', '\'', '"']);
    let opening = if language == Language::Shell {
        opening.trim_start_matches([' ', '\'', '"', '\\'])
    } else {
        opening
    };
    let is_in_name = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let name = &opening[..opening.bytes().take_while(is_in_name).count()];
    let is_capitals = name.len() > 1 && !name.contains(char::is_lowercase);
    if !name.starts_with(|first: char| !first.is_ascii_digit()) || !is_marked && !is_capitals {
        return None;
    }
    let start = text.find('\n').map_or(text.len(), |end| end + 1);
    let mut end = start;
    for line in text[start..].split_inclusive('\n') {
        if line.trim().trim_end_matches([';', ')', ',']) == name {
            break;
        }
        end += line.len();
    }
    Some((&text[start..end], end))
}
