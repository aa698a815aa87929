//! Looking at text a block at a time, with vector instructions. Nearly all of a file holds nothing
//! of interest, and a branch for each byte is what costs.
//!
//! An ordinary tool call searches with this or with `std`, and never with `memchr`. That crate first
//! asks the processor what it can do, which in a virtual machine takes a twentieth of the call.

pub const BLOCK_BYTES: usize = 64;
const LANE_COUNT: usize = 16;
/// How many bytes after its own a test may look at.
const LOOK_AHEAD: usize = 3;

/// Neighbouring bytes, or the outcome of a test on each of them.
pub type Lanes = wide::u8x16;

/// A stretch of text, which has zeros past the text's end.
#[derive(Clone, Copy)]
pub struct Window<'a>(&'a [u8]);

impl Window<'_> {
    /// Gives the bytes that come `offset` after those that are being tested.
    pub fn after(self, offset: usize) -> Lanes {
        Lanes::from_array(*self.0[offset..].first_chunk().expect("the offset is within LOOK_AHEAD"))
    }
}

pub fn is(bytes: Lanes, byte: u8) -> Lanes {
    bytes.simd_eq(Lanes::splat(byte))
}

pub fn is_between(bytes: Lanes, low: u8, high: u8) -> Lanes {
    is((bytes - Lanes::splat(low)).saturating_sub(Lanes::splat(high - low)), 0)
}

/// Puts letters in lower case. Other bytes may change too, but never into letters.
pub fn lowered(bytes: Lanes) -> Lanes {
    bytes | Lanes::splat(0x20)
}

/// Returns a bit for each of the first `BLOCK_BYTES` offsets in `bytes`, set where `test` holds.
#[inline]
pub fn marks(bytes: &[u8], test: impl Fn(Window) -> Lanes) -> u64 {
    let mut padded;
    let block = if let Some(whole) = bytes.first_chunk() {
        whole
    } else {
        padded = [0; BLOCK_BYTES + LOOK_AHEAD];
        padded[..bytes.len()].copy_from_slice(bytes);
        &padded
    };
    let starts = (0..BLOCK_BYTES / LANE_COUNT).map(|number| number * LANE_COUNT);
    starts.fold(0, |bits, at| bits | u64::from(test(Window(&block[at..])).to_bitmask()) << at)
}

/// Lists the offsets of the bits that are set.
pub fn marked(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let at = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
        Some(at)
    })
}

/// Lists each offset in `bytes` at which `test` holds.
#[inline]
pub fn offsets(bytes: &[u8], test: impl Fn(Window) -> Lanes) -> Vec<usize> {
    let mut found = Vec::new();
    for start in (0..bytes.len()).step_by(BLOCK_BYTES) {
        found.extend(marked(marks(&bytes[start..], &test)).map(|at| start + at));
    }
    found
}

/// Lists each offset at which `word`, which is not empty, starts in `text`.
pub fn occurrences(text: &str, word: &str) -> Vec<usize> {
    let (text, word) = (text.as_bytes(), word.as_bytes());
    let far = LOOK_AHEAD.min(word.len() - 1);
    let (first, later) = (word[0], word[far]);
    let mut found =
        offsets(text, |window| is(window.after(0), first) & is(window.after(far), later));
    found.retain(|at| text[*at..].starts_with(word));
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_is_found_across_the_ends_of_blocks_and_at_the_end_of_the_text() {
        for at in 0..2 * BLOCK_BYTES {
            let text = format!("{}://é:/ ://", " ".repeat(at));
            assert_eq!(occurrences(&text, "://"), [at, text.len() - 3]);
            assert_eq!(occurrences(&text, ":"), [at, at + 5, at + 8]);
            assert_eq!(occurrences(&text, "//é:/"), [at + 1]);
        }
    }

    #[test]
    fn every_byte_is_tested_as_it_would_be_alone_wherever_it_stands() {
        let letters = |window: Window| is_between(lowered(window.after(LOOK_AHEAD)), b'a', b'z');
        for byte in 0..=u8::MAX {
            for at in 0..BLOCK_BYTES {
                let text = [vec![b' '; at + LOOK_AHEAD], vec![byte]].concat();
                assert_eq!(marks(&text, letters), u64::from(byte.is_ascii_alphabetic()) << at);
            }
        }
    }
}
