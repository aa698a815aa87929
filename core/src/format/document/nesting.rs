//! The limit on how deeply YAML may nest. The parser's time grows with the square of the depth, so
//! the depth is measured first, in one pass.

use super::spans;

pub const MAX_DEPTH: usize = 32;

pub fn refusal() -> String {
    format!("it is nested deeper than the limit of {MAX_DEPTH} levels")
}

/// Finds the start of the line on which lists and maps come to be nested too deeply.
pub fn too_deep_at(yaml: &str) -> Option<usize> {
    let mut scan = Scan::default();
    for line in spans::lines(yaml, 0..yaml.len()) {
        if !line.text.trim().is_empty() && scan.deepest_on(&line) > MAX_DEPTH {
            return Some(line.start);
        }
    }
    None
}

#[derive(Default)]
struct Scan {
    /// The indentation of each block that is open.
    indents: Vec<usize>,
    brackets: usize,
    quote: Option<u8>,
    /// Lines that are indented further than this belong to a `|` or `>` scalar.
    scalar_indent: Option<usize>,
}

impl Scan {
    fn deepest_on(&mut self, line: &spans::Line) -> usize {
        let indent = line.indent();
        self.scalar_indent.take_if(|outer| indent <= *outer);
        if self.scalar_indent.is_some() || self.quote.is_none() && !line.has_content() {
            return 0;
        }
        if self.brackets == 0 && self.quote.is_none() {
            self.indents.retain(|outer| *outer < indent);
            self.indents.push(indent);
        }
        let bytes = &line.text.as_bytes()[indent..];
        // In `- - a`, each dash opens a block.
        let mut blocks = self.indents.len();
        let mut deepest = blocks;
        let mut starts_value = true;
        let mut at = 0;
        while let Some(&byte) = bytes.get(at).filter(|_| deepest <= MAX_DEPTH) {
            let ends_word = bytes.get(at + 1).is_none_or(u8::is_ascii_whitespace);
            let is_flow = self.brackets > 0;
            starts_value = match (self.quote, byte) {
                (Some(b'"'), b'\\') => {
                    at += 1;
                    false
                }
                // `''` stands for one quote, so another quote may open right after this one.
                (Some(open), _) if byte == open => {
                    self.quote = None;
                    true
                }
                (None, b' ' | b'\t') => starts_value,
                (None, b'#') if at > 0 && bytes[at - 1].is_ascii_whitespace() => break,
                (None, b'"' | b'\'') if starts_value => {
                    self.quote = Some(byte);
                    false
                }
                (None, b'[' | b'{') if starts_value || is_flow => {
                    self.brackets += 1;
                    true
                }
                (None, b']' | b'}') if is_flow => {
                    self.brackets -= 1;
                    false
                }
                (None, b',' | b':') if is_flow => true,
                (None, b':') => ends_word,
                (None, b'-' | b'?') if starts_value && ends_word => {
                    blocks += usize::from(!is_flow);
                    true
                }
                // An anchor or a tag comes before the value.
                (None, b'&' | b'!') if starts_value => {
                    at += bytes[at + 1..].iter().take_while(|it| !b" \t[]{},".contains(it)).count();
                    true
                }
                (None, b'|' | b'>') if starts_value && !is_flow => {
                    self.scalar_indent = Some(indent + 2 * (blocks - self.indents.len()));
                    break;
                }
                _ => false,
            };
            deepest = deepest.max(blocks + self.brackets);
            at += 1;
        }
        deepest
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_of_nesting_is_measured() {
        let stairs: Vec<_> = (0..40).map(|depth| " ".repeat(depth) + "a:\n").collect();
        let ways = ["[", "[\n", "{a: ", "[\"]\", ", "['it''s]', ", "[ # ]\n", "- ", "? ", "&a ["];
        for text in ways.map(|opening| format!("key:\n {}", opening.repeat(40))) {
            assert!(too_deep_at(&text).is_some(), "{text}");
        }
        assert!(too_deep_at(&stairs.concat()).is_some());
    }

    #[test]
    fn brackets_in_text_are_no_nesting() {
        for line in [
            "- pattern: '\\[[a-'\n",
            "- message: it's a [ and a {\n",
            "- run: [a, \"\\\"[\", '{'] # [\n",
            "- message: |\n    [ \"open\n",
            "# [[\n",
        ] {
            assert_eq!(too_deep_at(&format!("rules:\n{}", line.repeat(99))), None, "{line}");
        }
    }
}
