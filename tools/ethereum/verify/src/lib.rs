//! Proofs about contracts, on their bytecode.
