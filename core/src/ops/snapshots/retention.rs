//! Which snapshots go when there are too many. The latest stay, and older ones thin out evenly.

use super::Snapshot;

const MAX_COUNT: usize = 100;
const MAX_BYTES: u64 = 1 << 30;

/// Lists the numbers of those to delete. `all` has the oldest first.
pub fn surplus(all: &[Snapshot]) -> Vec<u64> {
    let mut kept: Vec<_> = all.iter().collect();
    let mut dropped = Vec::new();
    while kept.len() > MAX_COUNT || kept.iter().map(|it| it.details.bytes).sum::<u64>() > MAX_BYTES
    {
        let gap_left_by = |at: usize| kept[at + 1].number - kept[at - 1].number;
        let older = 1..kept.len().div_ceil(2).max(2).min(kept.len() - 1);
        let Some(at) = older.min_by_key(|at| (kept[*at].details.is_only_copy, gap_left_by(*at)))
        else {
            break;
        };
        dropped.push(kept.remove(at).number);
    }
    dropped
}

#[cfg(test)]
mod tests {
    use super::super::series::Details;
    use super::*;

    fn after(count: u64, details: impl Fn(u64) -> Details) -> Vec<u64> {
        let mut all: Vec<Snapshot> = Vec::new();
        for number in 1..=count {
            all.push(Snapshot {
                number,
                commit: String::new(),
                tree: String::new(),
                details: details(number),
            });
            let surplus = surplus(&all);
            all.retain(|it| !surplus.contains(&it.number));
        }
        all.iter().map(|it| it.number).collect()
    }

    #[test]
    fn a_long_session_keeps_its_start_its_last_fifty_and_what_an_undo_replaced() {
        let kept =
            after(1000, |number| Details { is_only_copy: number == 77, ..Details::default() });
        assert_eq!((kept.len(), kept[0], kept[50]), (100, 1, 951));
        assert!(
            kept.contains(&77) && kept.windows(2).all(|pair| pair[1] - pair[0] <= 40),
            "{kept:?}"
        );
    }

    #[test]
    fn large_snapshots_are_fewer() {
        let kept = after(50, |_| Details { bytes: 100 << 20, ..Details::default() });
        assert_eq!((kept.len(), kept[0], kept[9]), (10, 1, 50));
    }
}
