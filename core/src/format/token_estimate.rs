//! An estimate of how many tokens a text takes up in a model's context.
//!
//! Tokenizers first cut text into words, numbers, punctuation and white space, so counting those
//! runs comes close without a vocabulary. The costs, in hundredths of a token, are a least-squares
//! fit to `o200k_base` on markdown; docs/context-audit.md has the errors.

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Letter,
    Digit,
    Space,
    Mark,
    NonAscii,
}

impl Class {
    fn of(byte: u8) -> Self {
        match byte {
            b'a'..=b'z' | b'A'..=b'Z' => Self::Letter,
            b'0'..=b'9' => Self::Digit,
            b' ' | b'\t' | b'\r' | b'\n' => Self::Space,
            0x80.. => Self::NonAscii,
            _ => Self::Mark,
        }
    }
}

pub fn estimate(text: &str) -> usize {
    // A capital after a small letter starts a new word, as in `camelCase`.
    let belong_together = |left: &u8, right: &u8| {
        Class::of(*left) == Class::of(*right)
            && !(left.is_ascii_lowercase() && right.is_ascii_uppercase())
    };
    let mut previous = Class::Space;
    let mut hundredths = 0;
    for run in text.as_bytes().chunk_by(belong_together) {
        hundredths += cost(run, previous);
        previous = Class::of(run[0]);
    }
    hundredths.div_ceil(100)
}

fn cost(run: &[u8], previous: Class) -> usize {
    let after_space = previous == Class::Space;
    match Class::of(run[0]) {
        Class::Letter => {
            let word = match previous {
                Class::Space => 105,
                Class::Letter | Class::Digit => 76,
                Class::Mark | Class::NonAscii => 115,
            };
            word + 9 * run.len().saturating_sub(7)
        }
        Class::Digit => 126 * run.len().div_ceil(3) + 103 * usize::from(after_space),
        Class::Space => {
            let indent = run.iter().rev().take_while(|byte| **byte != b'\n').count();
            43 * usize::from(indent < run.len()) + 84 * usize::from(indent > 1)
        }
        Class::Mark => {
            let changes = run.windows(2).filter(|pair| pair[0] != pair[1]).count();
            let first = if after_space { 111 } else { 62 };
            first + 39 * changes.saturating_sub(1) + 14 * (run.len() - 1 - changes)
        }
        // These costs are not fitted. Alphabets take about three letters to a token, and CJK and
        // symbols about one.
        Class::NonAscii => run
            .iter()
            .map(|byte| match byte {
                0xC0..=0xE0 => 33,
                0xE1..0xF0 => 75,
                0xF0.. => 200,
                _ => 0,
            })
            .sum(),
    }
}

#[cfg(test)]
mod tests {
    use super::estimate;

    /// Prose, a list, a table and code, each with its count in `o200k_base`.
    const COUNTED: [(usize, &str); 4] = [
        (
            37,
            "Before you change a migration, read the ones that came before it. They run \
             in order on every deploy, and a failure halfway leaves the database locked \
             until somebody clears it by hand.\n",
        ),
        (
            54,
            "## Commands\n\n\
             - `npm run dev` starts the server on port 3000\n\
             - `npm test -- --watch` runs the tests in `src/**/*.test.ts`\n\
             - **Never** commit `.env.local`; see [the guide](docs/setup.md).\n",
        ),
        (
            51,
            "| Layer | Technology | Version |\n\
             |---|---|---|\n\
             | Frontend | React with TypeScript | 18.3 |\n\
             | Database | PostgreSQL | 16 |\n\
             | Tests | Vitest, Playwright | 2.1 |\n",
        ),
        (
            54,
            "```ts\n\
             export async function loadInvoice(invoiceId: string) {\n\
             \x20 const row = await db.invoices.findFirst({ where: { id: invoiceId } });\n\
             \x20 if (!row) throw new NotFoundError(invoiceId);\n\
             \x20 return row;\n\
             }\n\
             ```\n",
        ),
    ];

    #[test]
    fn markdown_is_within_15_percent_of_a_real_tokenizer() {
        for (real, text) in COUNTED {
            let estimated = estimate(text);
            assert!(estimated.abs_diff(real) * 100 <= real * 15, "{estimated}, not {real}: {text}");
            assert_eq!(estimate(&text.replace('\n', "\r\n")), estimated);
        }
    }

    #[test]
    fn only_nothing_costs_nothing() {
        assert_eq!(["", "a", "é", "{"].map(|text| estimate(text) > 0), [false, true, true, true]);
    }
}
