//! The specialised code that has been loaded for one theory, which all its machines share.

use std::sync::{Arc, Mutex, PoisonError};

use kcore::{Signature, Value};
use rustc_hash::FxHashMap;

use super::{Digest, Service, Site, Specialisation};
use crate::{Code, Supply};

/// Code and its constants are never freed, so a process loads at most this many bytes of them.
const CAPACITY: usize = 1 << 30;

pub(crate) struct Loaded {
    pub name: Digest,
    pub code: Code,
    pub sites: Vec<(Site<Digest>, Service)>,
    pub generation: u32,
}

#[derive(Default)]
pub(crate) struct Library(Mutex<Shelf>);

#[derive(Default)]
struct Shelf {
    by_name: FxHashMap<Digest, Arc<Loaded>>,
    bytes: usize,
}

impl Library {
    pub fn bytes(&self) -> usize {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).bytes
    }

    /// The latest code for `subject`.
    ///
    /// # Safety
    ///
    /// `supply` is of the theory with this signature. `general` is its fused code, and outlives the result.
    pub unsafe fn find(
        &self,
        supply: &dyn Supply,
        signature: &Signature,
        general: &Code,
        subject: Digest,
    ) -> Option<Arc<Loaded>> {
        let name = supply.specialised_to(subject)?;
        let mut shelf = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(loaded) = shelf.by_name.get(&name) {
            return Some(Arc::clone(loaded));
        }
        let Specialisation { image, program, sites, generation } =
            (shelf.bytes < CAPACITY).then(|| supply.specialisation(name))??;
        let parts: Vec<u64> =
            program.values(signature, Value::freeze).into_iter().map(Value::into_raw).collect();
        // SAFETY: the caller vouches for the supply and the general code.
        let code = unsafe { Code::load_beside(image, general, &parts) }.ok()?;
        shelf.bytes += code.size();
        let loaded = Arc::new(Loaded { name, code, sites, generation });
        Some(Arc::clone(shelf.by_name.entry(name).or_insert(loaded)))
    }
}
