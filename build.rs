//! Links the `kite` command so that it starts quickly. Most commands never call LLVM or Z3, and would otherwise
//! spend most of a short run on loading them. `src/command/deferred.rs` is the other half.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// What LLVM needs. Each is linked statically where the system has its archive.
const ARCHIVES: [&str; 4] = ["libstdc++.a", "libffi.a", "libz.a", "libzstd.a"];

/// Keeps LLVM's constructors out of the list that the loader runs.
const SCRIPT: &str = "
SECTIONS {
  .llvm_constructors : {
    llvm_constructors_start = .;
    KEEP(*llvm_sys*:*(.init_array))
    llvm_constructors_end = .;
  }
} INSERT AFTER .init_array;
";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    let folder = PathBuf::from(env::var("OUT_DIR")?);

    let z3 = PathBuf::from(env::var("DEP_KITE_Z3_LIBRARY")?);
    let symbols = output(Command::new("nm").args(["--dynamic", "--defined-only"]).arg(&z3))?;
    let functions: Vec<&str> = symbols.split_whitespace().filter(|name| name.starts_with("Z3_")).collect();
    println!("cargo::rustc-env=Z3_FUNCTIONS={}", functions.join(","));
    println!("cargo::rustc-env=Z3_LIBRARY={}", z3.file_name().unwrap_or_default().display());

    // The linker takes whichever kind of library it finds first, and this folder comes before the system's.
    for name in ARCHIVES {
        let found = output(Command::new("cc").arg(format!("-print-file-name={name}")))?;
        let archive = Path::new(found.trim());
        if archive.is_absolute() {
            fs::write(folder.join(name), fs::read(archive)?)?;
        }
    }
    println!("cargo::rustc-link-search=native={}", folder.display());
    // Z3 exports a few parts of its own C++ library. Neither it nor LLVM is to use the other's.
    println!("cargo::rustc-link-lib=stdc++");
    println!("cargo::rustc-link-arg=-Wl,--exclude-libs,ALL");

    let script = folder.join("constructors.ld");
    fs::write(&script, SCRIPT)?;
    // At a fixed address, the 200,000 pointers in LLVM's tables need no relocating.
    let script = format!("-Wl,-T,{}", script.display());
    for flag in ["-no-pie", "-Wl,--wrap=LLVMContextCreate", &script] {
        println!("cargo::rustc-link-arg-bin=kite={flag}");
    }
    Ok(())
}

fn output(command: &mut Command) -> Result<String, Box<dyn Error>> {
    match command.output() {
        Ok(output) if output.status.success() => Ok(String::from_utf8(output.stdout)?),
        failure => Err(format!("{command:?} failed: {failure:?}").into()),
    }
}
