//! An estimate of how many tokens a text takes up in a model's context.

pub fn estimate(text: &str) -> usize {
    text.len().div_ceil(4)
}
