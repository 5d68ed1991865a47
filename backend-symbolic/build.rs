//! Makes `-lz3` mean the Z3 that `scripts/setup` installs.
//!
//! Both `z3-sys` and `llvm-sys` ask for `-lz3`, and the system's folders hold an older one. Cargo searches
//! folders inside its target directory before all others, so a link there decides for both. At run time the
//! loader finds the library by its versioned name.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

const LIBRARY: &str = "/usr/local/lib/libz3.so.4.16";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={LIBRARY}");
    if !Path::new(LIBRARY).exists() {
        println!("cargo::error=Z3 is not installed as {LIBRARY}; run scripts/setup");
        return Ok(());
    }
    let folder = PathBuf::from(env::var("OUT_DIR")?);
    let link = folder.join("libz3.so");
    if link.is_symlink() {
        fs::remove_file(&link)?;
    }
    std::os::unix::fs::symlink(LIBRARY, link)?;
    println!("cargo::rustc-link-search=native={}", folder.display());
    // For documentation tests, Cargo orders the folders by name. So the library is also asked for by its own.
    println!("cargo::rustc-link-search=native=/usr/local/lib");
    println!("cargo::rustc-link-lib=dylib:+verbatim=libz3.so.4.16");
    println!("cargo::metadata=library={LIBRARY}");
    Ok(())
}
