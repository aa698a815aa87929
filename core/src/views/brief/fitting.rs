//! Fitting a brief into its room.

use super::{Brief, Section};

const MAX_TITLE_BYTES: usize = 200;
/// A section that could show less of its text than this gives only its heading and its path.
const MIN_TEXT_BYTES: usize = 60;

fn cut(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

impl Section {
    fn whole(&self) -> String {
        format!("\n## {}\n{}\n", self.title, self.text)
    }

    fn link_to_rest(&self) -> String {
        format!("[more: {}]\n", self.path.display())
    }

    /// Counts the bytes of its shortest form, which is its heading and its link unless the whole
    /// section is shorter.
    fn least_bytes(&self) -> usize {
        let heading_bytes = "\n## \n".len() + self.title.len();
        (heading_bytes + self.link_to_rest().len()).min(self.whole().len())
    }

    /// Returns the whole section if it fits, and otherwise its start with a link to the rest.
    fn within(&self, bytes: usize) -> String {
        let whole = self.whole();
        if whole.len() <= bytes {
            return whole;
        }
        let room_for_text = bytes.saturating_sub(self.least_bytes() + "\n".len());
        let mut shown = cut(&self.text, room_for_text);
        // The text ends with a whole line, unless that would cost half of it or more.
        if let Some(line_end) = shown.rfind('\n')
            && line_end > shown.len() / 2
        {
            shown = &shown[..line_end];
        }
        if shown.len() < MIN_TEXT_BYTES {
            return format!("\n## {}\n{}", self.title, self.link_to_rest());
        }
        format!("\n## {}\n{shown}\n{}", self.title, self.link_to_rest())
    }
}

/// One section's part of the room.
struct Share<'a> {
    section: &'a Section,
    bytes: usize,
}

/// Divides `room` among the sections. Each gets its shortest form first; the first one for which
/// there is no room is left out, with all that follow it.
fn divide(sections: &[Section], mut room: usize) -> Vec<Share<'_>> {
    let mut shares = Vec::new();
    for section in sections {
        let bytes = section.least_bytes();
        if bytes > room {
            break;
        }
        room -= bytes;
        shares.push(Share { section, bytes });
    }
    hand_out_spare(&mut shares, room);
    shares
}

/// What a section asks of the spare room.
struct Demand {
    index: usize,
    /// How many more bytes the section needs in order to be whole.
    missing: usize,
    weight: usize,
}

/// Adds `spare` bytes to the shares in proportion to their weights, and to none more than it needs.
fn hand_out_spare(shares: &mut [Share], mut spare: usize) {
    let mut demands = Vec::new();
    for (index, share) in shares.iter().enumerate() {
        let missing = share.section.whole().len() - share.bytes;
        // The first section weighs nearly twice as much as the last.
        let weight = 2 * shares.len() - index;
        demands.push(Demand { index, missing, weight });
    }
    // Modest demands go first, so that what they leave over goes to the others. The factor keeps
    // the division of whole numbers from losing the differences.
    demands.sort_by_key(|demand| demand.missing * 1000 / demand.weight);
    let mut weight_left: usize = demands.iter().map(|demand| demand.weight).sum();
    for demand in demands {
        let fair_part = spare * demand.weight / weight_left;
        let given = demand.missing.min(fair_part);
        shares[demand.index].bytes += given;
        spare -= given;
        weight_left -= demand.weight;
    }
}

impl Brief {
    /// Writes the brief in at most `bytes`. Every section gets its heading and path if there is
    /// room, and no long one crowds out the others: the rest is shared out, with a little more for
    /// those that come first.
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
        let room = bytes.saturating_sub(head.len() + foot.len());
        let shares = divide(&self.sections, room);
        let body: String = shares.iter().map(|share| share.section.within(share.bytes)).collect();
        cut(&format!("{head}{body}{foot}"), bytes).to_owned()
    }

    /// Returns the brief as an agent with one claim gets it.
    pub fn text(&self) -> String {
        self.within(super::MAX_BYTES).trim_end().to_owned()
    }
}
