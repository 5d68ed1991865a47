//! The prover against the interpreter: no generated claim is proved and yet fails on a concrete instance.
//! `KITE_SEEDS=FROM..TO` tries other programs.

mod arithmetic;
mod bytecode;
mod evm;
mod generate;
mod loops;

use std::env;
use std::ops::Range;

fn seeds(count: u64) -> Range<u64> {
    let chosen = env::var("KITE_SEEDS").ok();
    let ends = chosen.as_ref().and_then(|range| range.split_once(".."));
    ends.map_or(0..count, |(from, to)| from.parse().unwrap()..to.parse().unwrap())
}
