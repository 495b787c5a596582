#!/bin/sh
# Builds tare, puts its two programs in ~/.local/bin, and adds its hooks to Claude Code.
# Run it again to upgrade. Arguments go to `tare install`; CARGO_INSTALL_ROOT moves the programs.
set -eu

need() {
    command -v "$1" >/dev/null && return
    printf 'install.sh: %s\n' "$2" >&2
    exit 1
}

PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin need cargo \
    "no Rust toolchain (cargo) was found. Get one from https://rustup.rs, then run this again."
compiler=${CC:-cc}
need "${compiler%% *}" "no C compiler ($compiler) was found. Get one with 'apt install build-essential', \
'dnf install gcc' or, on macOS, 'xcode-select --install', then run this again."

root=${CARGO_INSTALL_ROOT:-$HOME/.local}
PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin \
    cargo install --locked --force --no-track --root "$root" --path "$(dirname "$0")"

"$root/bin/tare" install --own-programs "$@"
echo
status=0
"$root/bin/tare" doctor || status=$?
echo
echo "tare works from your next conversation on; 'tare savings' then shows what it saved."
echo "'tare tune' lists what else would lower your bill, from your own history."
exit "$status"
