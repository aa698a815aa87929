//! Looking at text a block at a time, in a form that the compiler turns into vector instructions.
//! Nearly all of a file holds nothing of interest, and a branch for each byte is what costs.

pub const BLOCK_BYTES: usize = 64;

/// Returns a bit for each of the first `BLOCK_BYTES` offsets in `bytes`, set where `is_marked`
/// holds. `is_marked` sees `SEEN` bytes, with zeros past the end, and should have no early way out.
#[inline(never)]
pub fn marks<const SEEN: usize>(
    bytes: &[u8],
    is_marked: impl Fn(&[u8; SEEN], usize) -> bool,
) -> u64 {
    /// Multiplying by this gathers the low bits of eight bytes in the highest.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let (mut padded, mut flags) = ([0; SEEN], [0; BLOCK_BYTES]);
    let block = bytes.first_chunk().unwrap_or_else(|| {
        padded[..bytes.len()].copy_from_slice(bytes);
        &padded
    });
    for (at, flag) in flags.iter_mut().enumerate() {
        *flag = u8::from(is_marked(block, at));
    }
    let eights = flags.as_chunks().0.iter().rev();
    eights.fold(0, |bits, eight| bits << 8 | u64::from_le_bytes(*eight).wrapping_mul(GATHER) >> 56)
}

/// Lists the offsets of the bits that are set.
pub fn marked(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let at = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
        Some(at)
    })
}
