//! The code in a whole Jupyter notebook.

use serde::Deserialize;
use serde_json::value::RawValue;

#[derive(Deserialize)]
struct Notebook<'a> {
    #[serde(borrow)]
    cells: Vec<Stored<'a>>,
}

#[derive(Deserialize)]
struct Stored<'a> {
    cell_type: String,
    /// One string, or a list of them.
    #[serde(borrow)]
    source: &'a RawValue,
}

#[derive(Default)]
pub struct Cell {
    pub code: String,
    /// Where each piece starts in `code`, and in the file.
    starts: Vec<(usize, usize)>,
}

impl Cell {
    /// Where in the file the string starts that holds this offset of the code.
    pub fn place_of(&self, at: usize) -> usize {
        self.starts[self.starts.partition_point(|(start, _)| *start <= at) - 1].1
    }
}

pub fn code_cells(text: &str) -> Vec<Cell> {
    let stored = serde_json::from_str(text).map_or(Vec::new(), |read: Notebook| read.cells);
    let cell = |stored: &Stored| {
        let pieces: Vec<&RawValue> =
            serde_json::from_str(stored.source.get()).unwrap_or_else(|_| vec![stored.source]);
        let mut cell = Cell::default();
        for piece in pieces.into_iter().map(RawValue::get) {
            cell.starts.push((cell.code.len(), piece.as_ptr() as usize - text.as_ptr() as usize));
            cell.code += &serde_json::from_str::<String>(piece).unwrap_or_default();
        }
        cell
    };
    stored.iter().filter(|stored| stored.cell_type == "code").map(cell).collect()
}
