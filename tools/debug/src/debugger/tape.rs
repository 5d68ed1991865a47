//! A sealed world that can be wound back: its input is known beforehand, and its output is kept.

use std::cell::RefCell;
use std::io::{self, Read, Write};
use std::rc::Rc;

use kcore::builtin::{Supplies, World};

#[derive(Clone)]
pub struct Tape(Rc<RefCell<Reels>>);

struct Reels {
    input: Vec<u8>,
    read: usize,
    /// What has gone to either output stream, up to the furthest step so far.
    output: Vec<u8>,
    written: usize,
}

/// How far a world had got.
#[derive(Clone)]
pub struct Mark {
    supplies: Supplies,
    read: usize,
    written: usize,
}

impl Tape {
    pub fn new(input: Vec<u8>) -> Tape {
        Tape(Rc::new(RefCell::new(Reels { input, read: 0, output: Vec::new(), written: 0 })))
    }

    /// Files, processes and the environment are out of its reach.
    pub fn world(&self) -> World {
        World::with_streams(self.clone(), self.clone(), self.clone()).seal()
    }

    pub(super) fn mark(&self, world: &mut World) -> Mark {
        let (written, supplies) = (self.written(world), world.supplies());
        Mark { read: self.0.borrow().read - supplies.read_ahead, written, supplies }
    }

    pub(super) fn wind(&self, world: &mut World, mark: &Mark) {
        *world = self.world().supplied_with(&mark.supplies);
        let mut reels = self.0.borrow_mut();
        (reels.read, reels.written) = (mark.read, mark.written);
    }

    /// How many bytes the world has written.
    pub(super) fn written(&self, world: &mut World) -> usize {
        // The tape takes every write.
        _ = world.flush();
        self.0.borrow().written
    }

    /// What the world has written after its first `start` bytes.
    pub(super) fn output(&self, world: &mut World, start: usize) -> String {
        let written = self.written(world);
        String::from_utf8_lossy(self.0.borrow().output.get(start..written).unwrap_or_default()).into_owned()
    }
}

impl Read for Tape {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut reels = self.0.borrow_mut();
        let count = (&reels.input[reels.read..]).read(buffer)?;
        reels.read += count;
        Ok(count)
    }
}

impl Write for Tape {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let Reels { output, written, .. } = &mut *self.0.borrow_mut();
        let start = std::mem::replace(written, *written + bytes.len());
        output.resize(output.len().max(*written), 0);
        output[start..*written].copy_from_slice(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
