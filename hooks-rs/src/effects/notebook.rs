//! The cells of a Jupyter notebook.

use serde::Deserialize;
use serde_json::value::RawValue;

#[derive(Deserialize)]
struct Notebook<'a> {
    #[serde(borrow)]
    cells: Vec<Stored<'a>>,
}

#[derive(Deserialize)]
struct Stored<'a> {
    id: Option<String>,
    cell_type: String,
    /// The cell's text, as one string or as a list of them.
    #[serde(borrow)]
    source: &'a RawValue,
}

#[derive(Default)]
pub struct Cell {
    id: Option<String>,
    pub is_code: bool,
    pub source: String,
    /// Where each piece starts in `source`, and in the file.
    starts: Vec<(usize, usize)>,
}

impl Cell {
    /// Finds where in the file the JSON string starts that holds offset `at` of the source.
    pub fn place_of(&self, at: usize) -> usize {
        self.starts[self.starts.partition_point(|(start, _)| *start <= at) - 1].1
    }
}

pub fn cells(text: &str) -> Vec<Cell> {
    let stored = serde_json::from_str(text).map_or(Vec::new(), |read: Notebook| read.cells);
    let cell = |stored: &Stored| {
        let pieces: Vec<&RawValue> =
            serde_json::from_str(stored.source.get()).unwrap_or_else(|_| vec![stored.source]);
        let mut cell =
            Cell { id: stored.id.clone(), is_code: stored.cell_type == "code", ..Cell::default() };
        for piece in pieces.into_iter().map(RawValue::get) {
            // `piece` is a slice of `text`.
            let place_in_file = piece.as_ptr() as usize - text.as_ptr() as usize;
            cell.starts.push((cell.source.len(), place_in_file));
            cell.source += &serde_json::from_str::<String>(piece).unwrap_or_default();
        }
        cell
    };
    stored.iter().map(cell).collect()
}

/// An older notebook has no ids, and Claude Code calls its cells `cell-0` and so on.
pub fn find_cell(text: &str, id: &str) -> Option<Cell> {
    let mut cells = cells(text);
    let named = cells.iter().position(|cell| cell.id.as_deref() == Some(id));
    let at = named.or_else(|| id.strip_prefix("cell-")?.parse().ok())?;
    (at < cells.len()).then(|| cells.swap_remove(at))
}
