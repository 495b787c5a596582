//! Links `tare-hook` statically and at a fixed address, where the toolchain can.
//!
//! Loading shared libraries and applying relocations take longer than all else that most hook calls
//! do. `crt-static` would avoid both, but it is a compiler flag, which a package cannot set for
//! `cargo install`. So the linker is shown the static libraries under the shared ones' names.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

const STAND_INS: [(&str, &str); 3] = [
    ("libc.so", "GROUP(-l:libc.a -l:libgcc.a -l:libgcc_eh.a)"),
    ("libgcc_s.so", "INPUT(-l:libgcc_eh.a)"),
    ("libm.so", "INPUT(-l:libm.a)"),
];

const PROBE: &str = "fn main() { assert!((std::env::args().count() as f64).ln() < 1.0) }";

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_default()
}

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    if !variable("TARGET").ends_with("-linux-gnu") {
        return Ok(());
    }
    let folder = PathBuf::from(variable("OUT_DIR"));
    for (name, script) in STAND_INS {
        fs::write(folder.join(name), script)?;
    }
    let args = [
        format!("-L{}", folder.display()),
        "-static".into(),
        "-no-pie".into(),
    ];
    if variable("TARGET") == variable("HOST") && links_and_runs(&folder, &args).unwrap_or(false) {
        for arg in args {
            println!("cargo::rustc-link-arg-bin=tare-hook={arg}");
        }
    } else {
        println!(
            "cargo::warning=tare-hook is linked dynamically and will start more slowly: \
             this is a cross-build, or there is no static C library"
        );
    }
    Ok(())
}

/// Not every system has a static C library. There the hook is linked as usual.
fn links_and_runs(folder: &Path, args: &[String]) -> io::Result<bool> {
    let (source, program) = (folder.join("probe.rs"), folder.join("probe"));
    fs::write(&source, PROBE)?;
    let mut rustc = Command::new(variable("RUSTC"));
    rustc.arg(&source).arg("-o").arg(&program);
    rustc.args(variable("CARGO_ENCODED_RUSTFLAGS").split_terminator('\x1f'));
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    rustc.args(args.iter().map(|arg| format!("-Clink-arg={arg}")));
    Ok(rustc.output()?.status.success() && Command::new(program).output()?.status.success())
}
