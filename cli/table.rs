//! Columns that line up, however wide their characters are.

use anstyle::Style;
use syntaur_core::format::names::{SHORT_COLUMNS, visible};
use unicode_width::UnicodeWidthStr;

use crate::home;
use crate::output::{BOLD, PLAIN, Text};

pub struct Table<const N: usize> {
    rows: Vec<[(String, Style); N]>,
}

impl<const N: usize> Table<N> {
    pub fn new(columns: [&str; N]) -> Self {
        Self { rows: vec![columns.map(|name| (name.to_owned(), BOLD))] }
    }

    pub fn row(&mut self, cells: [(&str, Style); N]) {
        let shown = |text| visible(&home::shortened(text)).replace(char::is_control, " ");
        self.rows.push(cells.map(|(text, style)| (shown(text), style)));
    }

    /// Lays the table out without its empty columns, or returns `otherwise` if it has no rows.
    pub fn or(self, otherwise: &str) -> Text {
        if self.rows.len() == 1 {
            return otherwise.to_owned().into();
        }
        let width_of =
            |column: usize| self.rows.iter().map(|row| row[column].0.width()).max().unwrap_or(0);
        let widths: [usize; N] = std::array::from_fn(|column| width_of(column).min(SHORT_COLUMNS));
        let mut text = Text::default();
        for row in &self.rows {
            // The last cell that has text gets no padding, so that no line ends in spaces.
            let last = row.iter().rposition(|(cell, _)| !cell.is_empty()).unwrap_or(0);
            for ((cell, style), width) in
                row[..last].iter().zip(widths).filter(|(_, width)| *width > 0)
            {
                text.push(*style, cell)
                    .push(PLAIN, &" ".repeat(width.saturating_sub(cell.width()) + 2));
            }
            let (cell, style) = &row[last];
            text.push(*style, cell).line("");
        }
        text
    }
}
