//! The chain as a drawing.

use super::{Chain, Reader};
use crate::drawing::{Drawing, MARGIN, along};
use crate::{Frame, count, time};

const ROWS: usize = 4;
/// A version's tile, and the distance from one to the next, across and down.
const TILE: [f64; 2] = [9.0, 15.0];
const PITCH: [f64; 2] = [12.0, 21.0];
const TOP: f64 = 44.0;
const HORIZON_X: f64 = 104.0;
/// The lookup's speed is the same in every picture, so that a longer chain takes longer.
const TILES_PER_S: f64 = 30.0;
/// It takes so long to reach the chain, and rests so long at its end.
const PAUSE_S: f64 = 0.7;

impl Chain {
    pub(crate) fn draw(&self, shown: &Self, frame: Frame) -> Drawing {
        let mut drawing =
            Drawing::new(frame.width, 0.0, &["tape", "wire", "ghost", "versions", "passed", "work", "halo", "ink"]);
        let left = HORIZON_X + 8.0;
        let columns = ((frame.width - left - MARGIN) / PITCH[0]) as usize;
        // The live version takes the room of three.
        let each = round_up(self.most_versions / (ROWS * columns - 3) as f64);
        let tiles = (self.versions.round() / each).ceil().min((ROWS * columns - 3) as f64) as usize;
        // Every other row runs backwards, so that the chain is one unbroken line.
        let centre = |tile: usize| {
            let (row, column) = (tile / columns, tile % columns);
            let column = if row % 2 == 0 { column } else { columns - 1 - column };
            [left + PITCH[0] * column as f64 + TILE[0] / 2.0, TOP + PITCH[1] * row as f64 + TILE[1] / 2.0]
        };
        let (start, live) = ([MARGIN + 30.0, centre(0)[1]], centre(tiles + 1));
        let route: Vec<_> = [start].into_iter().chain((0..=tiles + 1).map(centre)).collect();
        drawing.line("wire", &route);
        draw_index(&mut drawing, start);
        for ghost in 0..4 {
            tile(&mut drawing, "ghost", [HORIZON_X - 12.0 - PITCH[0] * f64::from(ghost), start[1]]);
        }
        drawing.text("aside end", [HORIZON_X - 5.0, start[1] + 42.0], "removable:");
        drawing.text("aside end", [HORIZON_X - 5.0, start[1] + 56.0], "skipped");
        drawing.line("wire", &[[HORIZON_X - 24.0, start[1] + 12.0], [HORIZON_X - 24.0, start[1] + 29.0]]);

        let walk_s = (tiles + 1) as f64 / TILES_PER_S;
        let period_s = walk_s + 2.0 * PAUSE_S;
        let elapsed_s = frame.phase(period_s).map(|phase| phase * period_s - PAUSE_S);
        let walked = elapsed_s.map_or(0.0, |elapsed_s| elapsed_s * TILES_PER_S);
        for index in 0..tiles {
            tile(&mut drawing, if (index as f64) < walked { "passed" } else { "versions" }, centre(index));
        }
        (tiles + 3..ROWS * columns).for_each(|index| tile(&mut drawing, "tape", centre(index)));
        drawing.dot("halo", live, 10.0);
        drawing.dot("live", live, 7.5);
        if let Some(elapsed_s) = elapsed_s {
            let at = match elapsed_s < 0.0 {
                true => along(&route[..2], 1.0 + elapsed_s / PAUSE_S),
                false => along(&route[1..], elapsed_s / walk_s),
            };
            drawing.dot("lookup", at, 4.5);
        }

        let bottom = TOP + PITCH[1] * ROWS as f64;
        drawing.line("horizon", &[[HORIZON_X, 4.0], [HORIZON_X, bottom]]);
        drawing.text("strong end", [HORIZON_X - 5.0, 14.0], "horizon");
        drawing.text(
            "aside end",
            [HORIZON_X - 5.0, 29.0],
            shown.holder.map_or("not held".into(), |_| format!("{} old", time(shown.horizon_age_s))),
        );
        drawing.text("strong toned", [left, 14.0], format!("{} dead, kept", count(shown.versions)));
        let walk = match shown.lookup_s {
            0.0 => "a lookup goes straight there".into(),
            lookup_s => format!("a lookup walks them in {}", time(lookup_s)),
        };
        drawing.text("aside", [left, 29.0], walk);
        let tile_means = if each > 1.0 { format!("{} versions", count(each)) } else { "1 version".into() };
        let key = [("versions", tile_means), ("live", "the live version".into())];
        let top = drawing.key(bottom + 14.0, key) + 12.0;
        let whose = if let Reader::Clients(_) = self.reader { "One transaction" } else { "Applying one transaction" };
        let parts = [("other", "other work", 1.0 - shown.share), ("versions", "dead rows", shown.share)];
        drawing.transaction(top, format!("{whose}: {}", time(shown.txn_s)), &parts, Vec::new());
        drawing
    }
}

fn tile(drawing: &mut Drawing, class: &'static str, [x, y]: [f64; 2]) {
    drawing.rect(class, [x - TILE[0] / 2.0, x + TILE[0] / 2.0], [y - TILE[1] / 2.0, y + TILE[1] / 2.0]);
}

/// A B-tree on its side, one of whose leaves is at `leaf`.
fn draw_index(drawing: &mut Drawing, leaf: [f64; 2]) {
    let root = [leaf[0] - 24.0, leaf[1]];
    for down in [-12.0, 0.0, 12.0] {
        drawing.line("wire", &[root, [leaf[0], leaf[1] + down]]);
        drawing.dot("other", [leaf[0], leaf[1] + down], 3.5);
    }
    drawing.dot("other", root, 4.5);
    drawing.text("aside", [MARGIN, leaf[1] + 28.0], "index");
}

/// The least of 1, 2, 5, 10, 20, … that is no less than `least`.
fn round_up(least: f64) -> f64 {
    let power = libm::pow(10.0, libm::log10(least.max(1.0)).floor());
    [1.0, 2.0, 5.0].into_iter().map(|digit| digit * power).find(|it| *it >= least).unwrap_or(10.0 * power)
}
