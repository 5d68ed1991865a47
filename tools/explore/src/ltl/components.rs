//! Strongly connected components, by Tarjan's algorithm without recursion, of a graph that is not stored.

const UNSEEN: u32 = u32::MAX;

/// A node whose successors are being visited. They are the pending ones from `start` on.
struct Frame {
    node: u32,
    order: u32,
    start: usize,
}

/// For each of the `count` nodes, a number that just the nodes of its component have. All are reachable from 0.
pub fn components(count: usize, mut successors: impl FnMut(u32, &mut Vec<u32>)) -> Vec<u32> {
    let (mut lowest, mut component) = (vec![UNSEEN; count], vec![UNSEEN; count]);
    let (mut frames, mut open, mut pending, mut order) = (Vec::<Frame>::new(), Vec::new(), vec![0], 0);
    loop {
        let is_done = frames.last().is_some_and(|frame| pending.len() == frame.start);
        let reached = if let Some(Frame { node, order, .. }) = frames.pop_if(|_| is_done) {
            if lowest[node as usize] == order {
                while component[node as usize] == UNSEEN
                    && let Some(member) = open.pop()
                {
                    component[member as usize] = order;
                }
            }
            node
        } else {
            let Some(node) = pending.pop() else { return component };
            if lowest[node as usize] == UNSEEN {
                lowest[node as usize] = order;
                frames.push(Frame { node, order, start: pending.len() });
                open.push(node);
                successors(node, &mut pending);
                order += 1;
                continue;
            }
            node
        };
        if let Some(parent) = frames.last().filter(|_| component[reached as usize] == UNSEEN) {
            lowest[parent.node as usize] = lowest[parent.node as usize].min(lowest[reached as usize]);
        }
    }
}
