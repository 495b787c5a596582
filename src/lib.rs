//! The code behind the `tare` and `tare-hook` programs. `ARCHITECTURE.md` is its map.
//!
//! The programs are the interface. This library exists so that they and the evals run the same
//! functions, and it makes no promise of stability.
#![doc(hidden)]

mod bench;
pub mod cli;
pub mod compress;
pub mod config;
mod doctor;
mod format;
pub mod guard;
pub mod host;
pub mod housekeeping;
pub mod index;
pub mod insight;
pub mod install;
pub mod ledger;
mod lint;
mod mcp;
pub mod originals;
mod output;
pub mod policy;
mod prices;
pub mod rank;
mod report;
pub mod resume;
pub mod retrieve;
mod shell;
pub mod startup;
pub mod state;
pub mod text;
pub mod tokens;
pub mod trap;
