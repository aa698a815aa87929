//! An instruction file on disk, and its outline.

use std::cell::OnceCell;
use std::ops::Deref;
use std::path::{Path, PathBuf};

use syntaur_core::Result;
use syntaur_core::hosts::instructions::Instructions;
use syntaur_core::sys::files;

use super::outline::{Outline, is_among};

/// Text formats: what Claude Code imports, and what makes a word a file's name.
const EXTENSIONS: &str = "md mdx mdc txt rst adoc json jsonc yaml yml toml xml csv ini cfg conf \
    env lock html css scss js jsx mjs cjs ts tsx mts cts vue svelte astro py pyi rb go rs java kt \
    kts scala swift c h cc cpp hpp cs php ex exs lua dart sh bash zsh ps1 sql graphql proto gradle";

pub fn has_text_extension(path: &Path) -> bool {
    path.extension()
        .is_some_and(|found| is_among(&found.to_string_lossy().to_lowercase(), EXTENSIONS))
}

pub struct Source {
    /// The file's path, with links resolved.
    pub path: PathBuf,
    instructions: Instructions,
    outline: OnceCell<Outline>,
}

impl Source {
    pub fn read(path: &Path) -> Result<Self> {
        let instructions = Instructions::parse(path, &files::read(path)?);
        Ok(Self { path: path.to_owned(), instructions, outline: OnceCell::new() })
    }

    pub fn outline(&self) -> &Outline {
        self.outline.get_or_init(|| Outline::of(self.body(), self.front().lines().count()))
    }
}

impl Deref for Source {
    type Target = Instructions;

    fn deref(&self) -> &Instructions {
        &self.instructions
    }
}
