//! Lays out the graph of imports in rows, each module above those that it imports.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use crate::model::{Edge, Graph, Node, TargetId};

const ROW_WIDTH: usize = 700;
const NODE_HEIGHT: usize = 26;
const ROW_HEIGHT: usize = 64;
const LETTER_WIDTH: usize = 8;
const PADDING: usize = 16;
const GAP: usize = 14;
const SWEEPS: usize = 4;

pub struct Module {
    pub target: TargetId,
    pub letters: usize,
    /// Positions in the list of modules, all before its own.
    pub imports: Vec<usize>,
}

/// A module, or a place where an edge crosses a row.
struct Slot {
    row: usize,
    width: usize,
    centre: usize,
    neighbours: Vec<usize>,
}

pub fn layout(modules: &[Module]) -> Graph {
    let imports = direct_imports(modules);
    let mut slots = place_in_rows(modules, &imports);
    // Edges to the same module share the places where they cross a row.
    let (mut routes, mut crossings) = (Vec::new(), BTreeMap::new());
    for (from, to) in
        imports.iter().enumerate().flat_map(|(from, imports)| imports.iter().map(move |&to| (from, to)))
    {
        let mut route = vec![from];
        for row in slots[from].row + 1..slots[to].row {
            route.push(*crossings.entry((to, row)).or_insert_with(|| {
                slots.push(Slot { row, width: 0, centre: 0, neighbours: Vec::new() });
                slots.len() - 1
            }));
        }
        route.push(to);
        for (&upper, &lower) in route.iter().tuple_windows() {
            slots[upper].neighbours.push(lower);
            slots[lower].neighbours.push(upper);
        }
        routes.push(route);
    }
    let width = arrange(&mut slots);

    let top = |slot: &Slot| 1 + slot.row * ROW_HEIGHT;
    let node = |(module, slot): (&Module, &Slot)| {
        let (left, width) = (slot.centre - slot.width / 2, slot.width);
        Node { target: module.target, left, top: top(slot), width, height: NODE_HEIGHT }
    };
    let edge = |route: &Vec<usize>| {
        let ends = route
            .iter()
            .flat_map(|&slot| [0, NODE_HEIGHT].map(|down| (slots[slot].centre, top(&slots[slot]) + down)));
        let points = ends.skip(1).take(2 * route.len() - 2).collect();
        Edge { from: modules[route[0]].target, to: modules[route[route.len() - 1]].target, points }
    };
    let height = slots.iter().map(top).max().unwrap_or(0) + NODE_HEIGHT + 1;
    Graph {
        width,
        height,
        nodes: modules.iter().zip(&slots).map(node).collect(),
        edges: routes.iter().map(edge).collect(),
    }
}

/// The imports that no chain of others implies.
fn direct_imports(modules: &[Module]) -> Vec<Vec<usize>> {
    let mut reached: Vec<BTreeSet<usize>> = Vec::new();
    let direct = |module: &Module| {
        let mut all: BTreeSet<usize> =
            module.imports.iter().flat_map(|&import| &reached[import]).copied().collect();
        let direct = module.imports.iter().copied().filter(|&import| all.insert(import)).collect();
        reached.push(all);
        direct
    };
    modules.iter().map(direct).collect()
}

/// Each module goes in the first row below its importers that has room.
fn place_in_rows(modules: &[Module], imports: &[Vec<usize>]) -> Vec<Slot> {
    let slot = |module: &Module| Slot {
        row: 0,
        width: module.letters * LETTER_WIDTH + PADDING,
        centre: 0,
        neighbours: Vec::new(),
    };
    let (mut slots, mut filled) = (modules.iter().map(slot).collect_vec(), vec![0; modules.len() + 1]);
    for module in (0..modules.len()).rev() {
        let Slot { mut row, width, .. } = slots[module];
        while filled[row] > 0 && filled[row] + width > ROW_WIDTH {
            row += 1;
        }
        filled[row] += width + GAP;
        slots[module].row = row;
        imports[module].iter().for_each(|&import| slots[import].row = slots[import].row.max(row + 1));
    }
    slots
}

/// Orders each row by where its neighbours are, so that few edges cross, and returns the width of all.
fn arrange(slots: &mut [Slot]) -> usize {
    let mut rows = vec![Vec::new(); slots.iter().map(|slot| slot.row + 1).max().unwrap_or(0)];
    slots.iter().enumerate().for_each(|(position, slot)| rows[slot.row].push(position));
    let row_width =
        |row: &[usize], slots: &[Slot]| row.iter().map(|&slot| slots[slot].width + GAP).sum::<usize>();
    let width = rows.iter().map(|row| row_width(row, slots)).max().unwrap_or(0);
    for sweep in 0..=SWEEPS {
        let downwards = sweep % 2 == 0;
        for number in 0..rows.len() {
            let number = if downwards { number } else { rows.len() - 1 - number };
            let pull = |&slot: &usize| {
                let placed =
                    slots[slot].neighbours.iter().filter(|&&other| (slots[other].row < number) == downwards);
                let centres = placed.map(|&other| slots[other].centre).collect_vec();
                centres.iter().sum::<usize>().checked_div(centres.len()).unwrap_or(slots[slot].centre)
            };
            rows[number].sort_by_cached_key(pull);
            let mut left = (width - row_width(&rows[number], slots) + GAP) / 2;
            for &slot in &rows[number] {
                slots[slot].centre = left + slots[slot].width / 2;
                left += slots[slot].width + GAP;
            }
        }
    }
    width
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn implied_imports_are_left_out_and_edges_run_down() {
        let imports = [vec![], vec![0], vec![1, 0], vec![0], vec![2, 3]];
        let module = |(id, imports)| Module { target: TargetId(id), letters: 5, imports };
        let graph = layout(&(0..).zip(imports).map(module).collect_vec());
        let edges = graph.edges.iter().map(|edge| (edge.from.0, edge.to.0)).collect_vec();
        assert_eq!(edges, [(1, 0), (2, 1), (3, 0), (4, 2), (4, 3)]);
        assert!(graph.edges.iter().all(|edge| edge.points.iter().map(|point| point.1).is_sorted()));
        assert!(graph.nodes.iter().all(|node| node.left + node.width <= graph.width));
    }
}
