//! Draws a proof's branches as a tree in SVG, from the top down. Each box links to its branch's details.

use std::fmt::{self, Write};

use rustc_hash::FxHashMap;

use super::page::{Escaped, class};
use super::{BranchId, Proof};
use crate::text::clipped;

const WIDTH: usize = 232;
const HEIGHT: usize = 68;
const COLUMN: usize = WIDTH + 20;
const ROW: usize = HEIGHT + 36;
const PADDING: usize = 10;
/// How many characters of a condition fit in a box.
const LETTERS: usize = 28;

/// `guards` has the branches to draw, in order and each after its parent. `anchor` names a branch's details.
pub fn draw(
    out: &mut String,
    proof: &Proof,
    guards: &[(BranchId, String)],
    anchor: impl Fn(BranchId) -> String,
) -> fmt::Result {
    let corners = lay_out(proof, guards);
    let width = corners.values().map(|(x, _)| x + WIDTH + 2).max().unwrap_or(0);
    let height = corners.values().map(|(_, y)| y + HEIGHT + 2).max().unwrap_or(0);
    writeln!(out, r#"<svg width="{width}" height="{height}" viewBox="-1 -1 {width} {height}">"#)?;
    let failing = proof.failed.map(|failed| proof.ancestry(failed)).unwrap_or_default();
    for (id, guard) in guards {
        let (x, y) = corners[id];
        if let Some((above, _)) = proof.branches[*id].parent.map(|parent| corners[&parent]) {
            let (from, to, gap) = (above + WIDTH / 2, x + WIDTH / 2, ROW - HEIGHT);
            let (top, middle, kind) =
                (y - gap, y - gap / 2, if failing.contains(id) { "bad" } else { "faint" });
            writeln!(
                out,
                r#"<path class="{kind}" d="M{from} {top}C{from} {middle} {to} {middle} {to} {y}"/>"#
            )?;
        }
        let (tone, ending) = proof.ending(*id);
        writeln!(
            out,
            r##"<a href="#{}" class="{}"><g transform="translate({x} {y})"><title>{}</title>
<rect width="{WIDTH}" height="{HEIGHT}" rx="7"/>
<text x="{PADDING}" y="20" class="name">Branch {}</text><text x="{}" y="20" class="length">{}</text>
<text x="{PADDING}" y="39" class="guard">{}</text><text x="{PADDING}" y="58" class="ending">{ending}</text></g></a>"##,
            anchor(*id),
            class(tone),
            Escaped(guard),
            id.number(),
            WIDTH - PADDING,
            proof.length(*id),
            Escaped(&clipped(guard, LETTERS)),
        )?;
    }
    writeln!(out, "</svg>")
}

/// Each leaf has a column of its own. A parent stands over its first child, so that the start is always in view.
fn lay_out(proof: &Proof, guards: &[(BranchId, String)]) -> FxHashMap<BranchId, (usize, usize)> {
    let (mut corners, mut x, mut previous) = (FxHashMap::<BranchId, (usize, usize)>::default(), 0, None);
    for &(id, _) in guards {
        let parent = proof.branches[id].parent;
        x += if parent == previous { 0 } else { COLUMN };
        let y = parent.map_or(0, |parent| corners[&parent].1 + ROW);
        corners.insert(id, (x, y));
        previous = Some(id);
    }
    corners
}
