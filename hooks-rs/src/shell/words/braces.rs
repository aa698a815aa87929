//! Brace expansion, as in `{a,b}` and `{1..9}`.

use rable::{Node, NodeKind};

use crate::effects::holes::SOME_NAME;
use crate::shell::budget::{Budget, MAX_EXPANSION};

/// Gives the words, still as written, that the first brace expansion in `raw` makes of it.
pub fn variants(raw: &str, parts: &[Node], budget: &Budget) -> Option<Vec<String>> {
    parts.iter().find_map(|part| {
        let NodeKind::BraceExpansion { content } = &part.kind else { return None };
        let inside = content.strip_prefix('{')?.strip_suffix('}')?;
        let (before, after) = raw.split_once(content.as_str())?;
        let choices = alternatives(inside).or_else(|| sequence(inside))?;
        let affordable = choices.iter().take_while(|_| budget.spend(1 + raw.len() / 64));
        Some(affordable.map(|choice| format!("{before}{choice}{after}")).collect())
    })
}

/// Splits `inside` at the commas that are neither quoted nor nested, if there are any.
fn alternatives(inside: &str) -> Option<Vec<String>> {
    let mut choices = Vec::new();
    let (mut start, mut depth) = (0, 0_usize);
    let mut quote = None;
    let mut letters = inside.char_indices();
    while let Some((at, letter)) = letters.next() {
        match (letter, quote) {
            ('\\', None | Some('"')) => _ = letters.next(),
            ('"' | '\'', None) => quote = Some(letter),
            (_, Some(open)) if letter == open => quote = None,
            ('{' | '(', None) => depth += 1,
            ('}' | ')', None) => depth = depth.saturating_sub(1),
            (',', None) if depth == 0 => {
                choices.push(inside[start..at].to_owned());
                start = at + 1;
            }
            _ => {}
        }
    }
    if choices.is_empty() {
        return None;
    }
    choices.push(inside[start..].to_owned());
    Some(choices)
}

fn sequence(inside: &str) -> Option<Vec<String>> {
    let mut bounds = inside.split("..");
    let (first, last) = (bounds.next()?, bounds.next()?);
    let step = bounds.next().map_or(Some(1), |step| step.parse::<i32>().ok())?;
    if let (Ok(from), Ok(to)) = (first.parse(), last.parse()) {
        let is_padded = |bound: &str| bound.len() > 1 && bound.starts_with('0');
        let width = if is_padded(first) || is_padded(last) {
            first.len().max(last.len()).min(20)
        } else {
            0
        };
        return Some(count(from, to, step, |number| format!("{number:0width$}")));
    }
    let letter = |bound: &str| {
        bound.parse::<char>().ok().filter(char::is_ascii_alphabetic).map(|letter| letter as i32)
    };
    let text = |code: i64| {
        u8::try_from(code).map(char::from).into_iter().filter(char::is_ascii_alphabetic).collect()
    };
    Some(count(letter(first)?, letter(last)?, step, text))
}

/// Counts from one bound to the other. Past the limit, one hole stands for the rest.
pub fn count(from: i32, to: i32, step: i32, text: impl Fn(i64) -> String) -> Vec<String> {
    let (from, to, step) = (i64::from(from), i64::from(to), i64::from(step).abs().max(1));
    let numbers =
        (0..=(to - from).abs() / step).map(|index| from + index * step * (to - from).signum());
    let mut texts: Vec<_> = numbers.take(MAX_EXPANSION + 1).map(text).collect();
    if let Some(rest) = texts.get_mut(MAX_EXPANSION) {
        SOME_NAME.clone_into(rest);
    }
    texts
}
