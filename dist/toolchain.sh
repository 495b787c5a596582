# Puts a Rust that can build for other platforms first on PATH. It is installed from conda-forge
# under target/tools/, so the machine's own toolchain is not touched.
# shellcheck shell=bash
tools=$PWD/target/tools
[ -x "$tools/rust/bin/cargo" ] ||
    micromamba create --quiet --yes --no-deps --root-prefix "$tools/mamba" --prefix "$tools/rust" --channel conda-forge \
        rust=1.96.0 rust-src=1.96.0 rust-std-x86_64-unknown-linux-gnu=1.96.0 rust-std-aarch64-apple-darwin=1.96.0
export PATH=$tools/rust/bin:$PATH
