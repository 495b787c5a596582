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
pub mod guard;
pub mod host;
pub mod index;
pub mod insight;
pub mod install;
mod lint;
mod mcp;
pub mod originals;
pub mod rank;
mod report;
pub mod resume;
pub mod retrieve;
pub mod state;
pub mod text;
pub mod tokens;
pub mod trap;
