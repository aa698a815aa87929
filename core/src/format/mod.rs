//! Text: markdown with frontmatter, names, credentials and the size of a prompt.

pub mod document;
pub mod names;
pub mod scan;
pub mod secrets;
pub mod token_estimate;
