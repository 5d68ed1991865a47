//! Generates the parsers of the specification languages.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // So that a new grammar is noticed.
    println!("cargo:rerun-if-changed=src/lib.rs");
    lalrpop::Configuration::new().use_cargo_dir_conventions().emit_rerun_directives(true).process()
}
