#!/usr/bin/env bash
# Captures the cases from the real tools, on scratch copies of projects/.
#
#   evals/compress/capture.sh [GROUP...]     a group is a `capture_` function in capture/
#
# Each case is written to cases/KIND/NAME.txt: the command, its exit code, then its output.
# A case that is there already is replaced only with AGAIN=1, and NAME.facts never is. The tools must
# be on PATH; TOOLS names their folder, to keep it out of the cases.
# ONLY is a pattern for the cases to run; some need the commands above them to have run.
# The `install` group uses the package registries, and as root it installs and removes
# one small Debian package.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export GIT_CONFIG_GLOBAL=/dev/null GIT_AUTHOR_NAME=Test GIT_COMMITTER_NAME=Test
export GIT_AUTHOR_EMAIL=test@example.test GIT_COMMITTER_EMAIL=test@example.test
export LANG=C.UTF-8 PYTHONDONTWRITEBYTECODE=1 GOFLAGS=-buildvcs=false GOTOOLCHAIN=local
unset CARGO_TARGET_DIR RUST_BACKTRACE

# Replaces this machine's folders and, for installers, its registries' hosts.
scrub() {
    local rules=(-e "s#$scratch#/home/user#g" -e "s#$HOME/#/home/user/#g")
    [ -z "${TOOLS-}" ] || rules+=(-e "s#$TOOLS#/home/user/.local#g" -e "s#\.\.$TOOLS#../.local#g")
    [[ $1 != install && $1 != tools/tox ]] || rules+=(-e 's#(https?://)[^/ "]+#\1registry.example.test#g' -e 's#(Looking in links: ).*#\1/home/user/wheels#')
    LC_ALL=C sed -E "${rules[@]}"
}

# As the client does it: both streams into one file, and no terminal.
take() {
    local name=$1 command=$2 code=0
    [[ $name =~ ${ONLY-} ]] || return 0
    bash -c "$command" >"$scratch/output" 2>&1 </dev/null || code=$?
    [ -n "${AGAIN-}" ] || [ ! -e "$here/cases/$name.txt" ] || return 0
    mkdir -p "$here/cases/${name%/*}"
    { printf '$ %s\nexit %s\n' "$command" "$code"; scrub "${name%/*}" <"$scratch/output"; } >"$here/cases/$name.txt"
    printf '%-36s exit %-3s %7s bytes\n' "$name" "$code" "$(wc -c <"$scratch/output")"
}

# Makes a fresh copy of a project, or an empty folder, and goes there.
enter() {
    rm -rf "${scratch:?}/$1"
    mkdir -p "$scratch/$1"
    [ $# = 1 ] || cp -R "$here/projects/$2/." "$scratch/$1"
    cd "$scratch/$1"
}

for script in "$here"/capture/*.sh; do
    # shellcheck source=/dev/null
    . "$script"
done
[ $# -gt 0 ] || set -- py rs go js c java install git files
for group; do "capture_$group"; done
