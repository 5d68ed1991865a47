//! A JSON-RPC test node on the EVM definition.
//!
//! The chain is plain data that all threads share: blocks, and what each changed in the accounts. One thread
//! speaks HTTP and WebSocket, and answers what that data settles. Whatever needs the rules goes to a *worker*,
//! which has a machine of its own, and rebuilds the accounts of any block from those changes.

mod chain;
mod clock;
mod error;
mod feeds;
mod history;
mod journal;
mod methods;
mod mining;
mod node;
mod observer;
mod pool;
mod replica;
mod request;
mod server;
mod settings;
mod simulation;
mod tracing;
mod wallet;
mod workers;

pub use history::{Block, Mined, Signed};
pub use node::{Hooks, Node};
pub use observer::{Execution, Observer, Purpose};
pub use pool::Order;
pub use server::{Access, serve};
pub use settings::{LARGE_CODE_MODULE, Mining, Settings, WAIVERS_MODULE};
pub use wallet::Key;
