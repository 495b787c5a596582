//! Wherever tare assumes something of the client, the two are asked the same question.

mod commands;
mod leftovers;
mod rules;
mod settings;
mod types;

use serde_json::Value;

use crate::rig::Rig;
use crate::support::TARE;

/// The messages of `tare doctor`'s warnings and failures, one to a line.
fn problems(rig: &Rig) -> String {
    problems_in(rig, &rig.project)
}

fn problems_in(rig: &Rig, folder: &std::path::Path) -> String {
    let mut doctor = rig.command(TARE);
    let output = doctor
        .current_dir(folder)
        .args(["doctor", "--json"])
        .output();
    let report: Value = serde_json::from_slice(&output.unwrap().stdout).unwrap();
    (report["findings"].as_array().unwrap().iter())
        .filter(|finding| finding["fix"].is_string())
        .map(|finding| format!("{}\n", finding["message"].as_str().unwrap()))
        .collect()
}
