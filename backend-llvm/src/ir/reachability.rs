//! Which blocks control can get to.

use kcore::{Id, Table};

use super::{BlockId, Exit, Function};

impl Function {
    pub fn reachable(&self) -> Table<BlockId, bool> {
        let mut is_reached: Table<BlockId, bool> = self.blocks.ids().map(|id| id == BlockId(0)).collect();
        for (id, block) in self.blocks.iter() {
            if is_reached[id] {
                block.exit.successors().into_iter().for_each(|successor| is_reached[successor] = true);
            }
        }
        is_reached
    }

    pub fn remove_unreachable(&mut self) {
        let is_reached = self.reachable();
        let (mut old, mut numbers) = (std::mem::take(&mut self.blocks), Table::<BlockId, BlockId>::default());
        for id in old.ids() {
            numbers.push(BlockId::new(self.blocks.len()));
            if is_reached[id] {
                self.blocks.push(std::mem::take(&mut old[id]));
            }
        }
        for id in self.blocks.ids() {
            self.blocks[id].exit.targets().into_iter().for_each(|target| *target = numbers[*target]);
        }
    }
}

impl Exit {
    fn targets(&mut self) -> Vec<&mut BlockId> {
        match self {
            Exit::Jump(target, _) => vec![target],
            Exit::If { then, otherwise, .. } => vec![then, otherwise],
            Exit::Switch { cases, otherwise, .. } => {
                cases.iter_mut().map(|case| &mut case.target).chain([otherwise]).collect()
            }
            Exit::Select { cases, otherwise, .. } => {
                cases.iter_mut().map(|case| &mut case.1).chain([otherwise]).collect()
            }
            _ => Vec::new(),
        }
    }
}
