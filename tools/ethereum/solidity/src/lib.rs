//! What compilers of contracts write: artifacts, ABIs, storage layouts and source maps.
