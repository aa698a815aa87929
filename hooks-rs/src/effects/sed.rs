//! The commands of `sed` that agents use on files: `s`, `d` and `w`. Any other leaves the result
//! unknown.

use regex_lite::{Regex, RegexBuilder};

use super::holes;

/// The limit on the bytes of text times the bytes of script.
const MAX_WORK: usize = 1 << 20;
const MAX_SKIMMED_BYTES: usize = 1024;
const MAX_REGEX_BYTES: usize = 16 << 10;

enum Address {
    Every,
    Line(usize),
    Last,
    Matching(Regex),
    Range,
}

enum Edit {
    Delete,
    SaveTo(String),
    Substitute { old: Regex, new: String, limit: usize },
}

pub fn apply(script: &str, is_extended: bool, text: &str) -> Option<String> {
    if !holes::is_known(script) || script.len().saturating_mul(text.len() + 1024) > MAX_WORK {
        return None;
    }
    let commands = Script { rest: script, is_extended }.commands()?;
    let count = text.lines().count();
    let mut edited = String::new();
    'lines: for (index, line) in text.lines().enumerate() {
        let mut line = line.to_owned();
        for (address, edit) in &commands {
            let applies = match address {
                Address::Every => true,
                Address::Line(number) => *number == index + 1,
                Address::Range => return None,
                Address::Last => count == index + 1,
                Address::Matching(regex) => regex.is_match(&line),
            };
            match edit {
                _ if !applies => {}
                _ if line.len().saturating_mul(script.len()) + edited.len() > MAX_WORK => {
                    return None;
                }
                Edit::Delete => continue 'lines,
                Edit::SaveTo(_) => return None,
                Edit::Substitute { old, new, limit } => {
                    line = old.replacen(&line, *limit, new).into_owned();
                }
            }
        }
        edited.extend([&line, "\n"]);
    }
    Some(edited)
}

/// Compiles a pattern of `sed` or `grep`, if it is short and understood.
pub fn regex(pattern: &str, is_extended: bool, ignores_case: bool) -> Option<Regex> {
    if !holes::is_known(pattern) || pattern.len() > MAX_SKIMMED_BYTES || pattern.contains('\n') {
        return None;
    }
    let ended = format!("{pattern}\n");
    let translated = Script { rest: &ended, is_extended }.regex('\n')?;
    compile(&translated, ignores_case)
}

/// Reads the commands of a script, if it is short and understood.
fn skim(script: &str, is_extended: bool) -> Option<Vec<(Address, Edit)>> {
    if script.len() > MAX_SKIMMED_BYTES {
        return None;
    }
    Script { rest: script, is_extended }.commands()
}

/// Gives the text that the script may put in, or the whole script if it is not understood.
pub fn replacements(script: &str, is_extended: bool) -> String {
    let Some(commands) = skim(script, is_extended) else { return script.to_owned() };
    let new = |(_, edit)| {
        if let Edit::Substitute { new, .. } = edit { new + "\n" } else { String::new() }
    };
    commands.into_iter().map(new).collect()
}

/// Lists the files that the script's `w` commands write.
pub fn saved_to(script: &str, is_extended: bool) -> Vec<String> {
    let commands = if script.contains("w ") { skim(script, is_extended) } else { None };
    let file = |(_, edit)| if let Edit::SaveTo(file) = edit { Some(file) } else { None };
    commands.into_iter().flatten().filter_map(file).collect()
}

struct Script<'a> {
    rest: &'a str,
    is_extended: bool,
}

impl Script<'_> {
    fn commands(mut self) -> Option<Vec<(Address, Edit)>> {
        let mut commands = Vec::new();
        loop {
            self.rest = self.rest.trim_start_matches([' ', ';', '\n']);
            if self.rest.is_empty() {
                return Some(commands);
            }
            let mut address = self.address()?;
            if self.take(',') {
                self.address()?;
                address = Address::Range;
            }
            self.rest = self.rest.trim_start();
            let edit = match self.next()? {
                'd' => Edit::Delete,
                's' => self.substitution()?,
                'w' => {
                    let (file, rest) = self.rest.split_once('\n').unwrap_or((self.rest, ""));
                    self.rest = rest;
                    Edit::SaveTo(file.trim().to_owned())
                }
                _ => return None,
            };
            commands.push((address, edit));
        }
    }

    fn next(&mut self) -> Option<char> {
        let mut letters = self.rest.chars();
        let next = letters.next();
        self.rest = letters.as_str();
        next
    }

    fn take(&mut self, wanted: char) -> bool {
        self.rest.starts_with(wanted) && self.next().is_some()
    }

    fn address(&mut self) -> Option<Address> {
        let digits = self.rest.bytes().take_while(u8::is_ascii_digit).count();
        Some(if digits > 0 {
            let (number, rest) = self.rest.split_at(digits);
            self.rest = rest;
            Address::Line(number.parse().ok()?)
        } else if self.take('/') {
            Address::Matching(compile(&self.regex('/')?, false)?)
        } else if self.take('$') {
            Address::Last
        } else {
            Address::Every
        })
    }

    fn substitution(&mut self) -> Option<Edit> {
        let delimiter = self.next()?;
        let old = self.regex(delimiter)?;
        let new = self.field(delimiter, |letter, is_escaped| match (letter, is_escaped) {
            ('&', false) => "${0}".into(),
            ('0'..='9', true) => format!("${{{letter}}}"),
            ('n', true) => "\n".into(),
            ('t', true) => "\t".into(),
            ('$', _) => "$$".into(),
            _ => letter.into(),
        })?;
        let flags = self
            .rest
            .split([' ', ';', '\n', 'w'])
            .next()
            .filter(|flags| flags.chars().all(|flag| "gIip".contains(flag)))?;
        self.rest = &self.rest[flags.len()..];
        Some(Edit::Substitute {
            old: compile(&old, flags.contains(['I', 'i']))?,
            new,
            limit: usize::from(!flags.contains('g')),
        })
    }

    /// Reads a pattern up to `delimiter`, and translates it for [`Regex`]. In the basic syntax, a
    /// backslash makes `(){}+?|` special rather than plain.
    fn regex(&mut self, delimiter: char) -> Option<String> {
        let is_extended = self.is_extended;
        self.field(delimiter, |letter, is_escaped| {
            let is_flipped = !is_extended && letter != delimiter && "(){}+?|".contains(letter);
            if is_escaped == is_flipped { letter.into() } else { format!("\\{letter}") }
        })
    }

    fn field(
        &mut self,
        delimiter: char,
        translate: impl Fn(char, bool) -> String,
    ) -> Option<String> {
        let mut field = String::new();
        loop {
            match self.next()? {
                '\\' => field += &translate(self.next()?, true),
                letter if letter == delimiter => return Some(field),
                letter => field += &translate(letter, false),
            }
        }
    }
}

fn compile(pattern: &str, ignores_case: bool) -> Option<Regex> {
    RegexBuilder::new(pattern)
        .case_insensitive(ignores_case)
        .size_limit(MAX_REGEX_BYTES)
        .build()
        .ok()
}
