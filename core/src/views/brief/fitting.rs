//! Fitting a brief into its room.

use super::{Brief, Section};

const MAX_TITLE_BYTES: usize = 200;
/// A section with less room than this gives only its path.
const MIN_TEXT_BYTES: usize = 60;

fn cut(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

impl Section {
    fn whole(&self) -> String {
        format!("\n## {}\n{}\n", self.title, self.text)
    }

    fn pointer(&self) -> String {
        format!("[more: {}]\n", self.path.display())
    }

    fn least(&self) -> usize {
        (self.title.len() + self.pointer().len() + "\n## \n".len()).min(self.whole().len())
    }

    fn within(&self, bytes: usize) -> String {
        if self.whole().len() <= bytes {
            return self.whole();
        }
        let start = cut(&self.text, bytes.saturating_sub(self.least() + 1));
        let end = start.rfind('\n').filter(|end| *end > start.len() / 2).unwrap_or(start.len());
        let shown =
            if end < MIN_TEXT_BYTES { String::new() } else { format!("{}\n", &start[..end]) };
        format!("\n## {}\n{shown}{}", self.title, self.pointer())
    }
}

impl Brief {
    /// Every section gets its heading and path if there is room, and no long one crowds out the
    /// others: the rest is shared out, with a little more for those that come first.
    pub fn within(&self, bytes: usize) -> String {
        let head = format!(
            "# Syntaur brief: {} ({}/{}, {})\n",
            cut(&self.title, MAX_TITLE_BYTES),
            self.mission,
            self.slug,
            self.status
        );
        let foot = format!(
            "\n## Boundary\n{}\nKeep the records with `syntaur progress TEXT`, `syntaur criteria tick N` and `syntaur handoff --summary TEXT`; hand in with `syntaur review`.\n",
            self.boundary
        );
        let mut room = bytes.saturating_sub(head.len() + foot.len());
        let mut fits = |section: &&Section| {
            room.checked_sub(section.least()).map(|left| room = left).is_some()
        };
        let sections: Vec<_> = self.sections.iter().take_while(&mut fits).collect();
        let mut shares: Vec<_> = sections.iter().map(|section| section.least()).collect();
        let mut wanting: Vec<_> =
            (0..sections.len()).map(|index| (index, 2 * sections.len() - index)).collect();
        let wants: Vec<_> =
            sections.iter().map(|section| section.whole().len() - section.least()).collect();
        wanting.sort_by_key(|(index, weight)| wants[*index] * 1000 / weight);
        let mut weights: usize = wanting.iter().map(|(_, weight)| weight).sum();
        for (index, weight) in wanting {
            let given = wants[index].min(room * weight / weights);
            (shares[index], room, weights) =
                (shares[index] + given, room - given, weights - weight);
        }
        let body: String =
            sections.iter().zip(shares).map(|(section, share)| section.within(share)).collect();
        cut(&format!("{head}{body}{foot}"), bytes).to_owned()
    }

    /// The brief as an agent with one claim gets it.
    pub fn text(&self) -> String {
        self.within(super::MAX_BYTES).trim_end().to_owned()
    }
}
