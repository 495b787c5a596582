//! Live experiments: the real client on a task, with and without tare or one of its parts.
//!
//! A [`Plan`] lists trials and needs no client. [`run`] carries out those that a folder holds no
//! result for, and [`analysis`] reads results and nothing else.

pub mod analysis;
mod canary;
mod estimate;
mod filler;
mod fixture;
mod matrix;
mod plan;
mod process;
mod record;
mod runner;
mod task;
mod trial;

pub use plan::{Cache, Common, Factors, Kind, Packet, Plan};
pub use runner::{Results, Stop, run};
pub use task::Task;
