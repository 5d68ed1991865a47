//! What a node prints: its accounts when it starts, and then each transaction.

use std::io::{self, Write};
use std::net::SocketAddr;

use kite_ethereum::U256;
use kite_node::{Block, Key, Node};

use super::flags::AccountFlags;

const RULE: &str = "==================";

/// Scripts look for these headings, and wait for the last line.
pub fn write(
    node: &Node,
    keys: &[(Key, U256)],
    flags: &AccountFlags,
    address: SocketAddr,
    out: &mut impl Write,
) -> io::Result<()> {
    writeln!(out, "Kite {}\n\nAvailable Accounts\n{RULE}", env!("CARGO_PKG_VERSION"))?;
    for (index, (key, balance)) in keys.iter().enumerate() {
        writeln!(out, "({index}) {} ({} ETH)", key.address, ether(*balance))?;
    }
    writeln!(out, "\nPrivate Keys\n{RULE}")?;
    for (index, (key, _)) in keys.iter().enumerate() {
        writeln!(out, "({index}) {}", key.secret())?;
    }
    if let Some(mnemonic) = flags.mnemonic() {
        writeln!(
            out,
            "\nWallet\n{RULE}\nMnemonic:        {mnemonic}\nDerivation path: {}",
            flags.derivation_path()
        )?;
    }
    let latest = node.latest();
    writeln!(out, "\nChain\n{RULE}\nChain ID:        {}\nHardfork:        {}", node.chain_id, node.fork)?;
    writeln!(out, "Gas limit:       {}\nLatest block:    {}", latest.header.gas_limit, latest.header.number)?;
    writeln!(out, "\nListening on {address}")
}

fn ether(wei: U256) -> String {
    let digits = format!("{:0>19}", wei.to_string());
    let (whole, fraction) = digits.split_at(digits.len() - 18);
    format!("{whole}.{fraction}").trim_end_matches('0').trim_end_matches('.').to_owned()
}

pub fn write_block(block: &Block, out: &mut impl Write) -> io::Result<()> {
    block.transactions.iter().try_for_each(|mined| {
        let (number, hash, gas) = (block.header.number, mined.signed.hash, mined.gas_used);
        match (&mined.failure, mined.created) {
            (Some(status), _) => writeln!(out, "block {number}: {hash} used {gas} gas: {status}"),
            (None, Some(created)) => {
                writeln!(out, "block {number}: {hash} used {gas} gas, and created {created}")
            }
            (None, None) => writeln!(out, "block {number}: {hash} used {gas} gas"),
        }
    })
}
