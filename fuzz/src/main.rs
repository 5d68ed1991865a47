//! The program that `fuzz/run` drives. `KITE_FUZZ` names the target.
//!
//! Built with `--cfg fuzzing` it is libFuzzer's. Otherwise it runs the target on the files that it is given.

#![cfg_attr(fuzzing, no_main)]

mod targets;

use std::sync::LazyLock;

static TARGET: LazyLock<fn(usize, &str)> = LazyLock::new(|| match std::env::var("KITE_FUZZ").as_deref() {
    Ok("outer") => targets::outer,
    Ok("rule") => targets::rule,
    Ok("program") => targets::program,
    Ok("definition") => targets::definition,
    _ => panic!("KITE_FUZZ must be outer, rule, program or definition"),
});

/// An input is a byte that chooses a language or a kind of file, and then the text.
fn run(input: &[u8]) {
    if let Some((&choice, text)) = input.split_first() {
        TARGET(choice.into(), &String::from_utf8_lossy(text));
    }
}

#[cfg(fuzzing)]
libfuzzer_sys::fuzz_target!(|input: &[u8]| run(input));

#[cfg(not(fuzzing))]
fn main() -> std::io::Result<()> {
    std::env::args().skip(1).try_for_each(|path| std::fs::read(path).map(|input| run(&input)))
}
