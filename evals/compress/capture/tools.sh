# shellcheck shell=bash disable=SC2016,SC2154 # The shell that runs a command expands it; capture.sh sets `here`.
# Installers, git, and the programs that list and search files.

capture_install() {
    enter app
    python -m venv .venv
    take install/pip '.venv/bin/pip install --no-cache-dir flask requests'
    take install/pip-again '.venv/bin/pip install flask requests rich'
    take install/pip-conflict '.venv/bin/pip install "flask==3.0.0" "werkzeug==2.0.0"'
    take json/pip-list '.venv/bin/pip list --format json 2>/dev/null | python -m json.tool'
    uv venv -q .uv
    take install/uv 'uv pip install --no-cache -p .uv fastapi httpx rich'
    echo '{"name":"app","version":"1.0.0"}' >package.json
    take install/npm 'npm install --no-audit express@4 request rimraf@3'
    take install/npm-verbose 'npm install --no-audit --loglevel http --cache ../npm-cache chalk@4 yargs@17'
    take install/npm-conflict 'npm install --no-audit react@17 react-dom@18'
    take files/find-packages 'find "$PWD/node_modules/express" "$PWD/node_modules/yargs" -name "*.js"'
    take files/ls-recursive 'ls -lR node_modules/express'
    take files/find-over-limit 'find node_modules -type f'
    take files/grep-over-limit 'grep -rn "require(" node_modules --include=*.js'
    enter web
    echo '{"name":"web","version":"1.0.0"}' >package.json
    take install/pnpm 'pnpm add --store-dir ../pnpm-store express@4 request zod'
    enter tool
    cargo init -q --vcs none
    cargo add -q serde_json anyhow itertools walkdir log semver smallvec bitflags indexmap
    rm -f Cargo.lock
    take install/cargo 'cargo check'
    if [ "$(id -u)" = 0 ]; then
        take install/apt 'DEBIAN_FRONTEND=noninteractive apt-get install -y cowsay'
        take install/apt-remove 'DEBIAN_FRONTEND=noninteractive apt-get purge -y cowsay'
    fi
}

capture_git() {
    enter mono
    git init -q -b main
    for project in py rs go js c java; do
        mkdir -p services
        cp -R "$here/projects/$project" services/
        git add -A
        git commit -q -m "Add the $project service" -m "It replaces the part of the old script that handled $project."
    done
    git clone -q --bare . ../origin.git
    git remote add origin ../origin.git
    git switch -q -c feature/rounding
    sed -i 's/cents/minor_units/g' services/py/shop/*.py services/js/src/*.js
    sed -i 's/Boxes/Cartons/' services/go/*/*.go
    git mv services/c/src/queue.h services/c/src/fifo.h
    git rm -q services/java/broken/Report.java
    echo 'Amounts are in minor units.' | tee NOTES.md >services/py/shop/UNITS.md
    take git/status 'git status'
    take git/diff 'git diff'
    take git/diff-colour 'git diff --color=always services/js'
    take git/diff-stat 'git status --short && git diff HEAD --stat'
    printf '#!/bin/sh\ncd services/py && ruff check --select F shop\n' >.git/hooks/pre-commit
    chmod +x .git/hooks/pre-commit
    take git/commit-refused 'git add -A && git commit -m "Rename cents"'
    printf '#!/bin/sh\ncd services/py && python -B -m pytest -v -p no:cacheprovider tests/test_green.py -k 1\n' >.git/hooks/pre-commit
    take git/commit 'git commit -m "Rename cents to minor units"'
    rm .git/hooks/pre-commit
    take git/show 'git show HEAD -- services/go services/js/src'
    take git/log 'git log'
    take git/log-stat 'git log --stat -4'
    take git/log-over-limit 'git log -p --stat'
    take git/push 'git push --progress -u origin feature/rounding'
    take git/clone 'git clone --progress "file://$PWD/../origin.git" ../copy'
    git switch -q main
    sed -i 's/cents/pennies/g' services/py/shop/*.py services/js/src/*.js
    git commit -q -am "Rename cents to pennies"
    take git/merge-conflict 'git merge feature/rounding'
    take git/status-conflict 'git status'
    git merge --abort
    take git/rebase-conflict 'git rebase feature/rounding'
}

capture_files() {
    enter mono
    mkdir services
    cp -R "$here"/projects/* services/
    take files/ls-long 'ls -la services/py/* services/c/src'
    take files/find 'find . -type f'
    take files/grep 'grep -rn cents services'
    take files/grep-context 'grep -rn -B1 -A3 "def test_" services/py/tests'
    take files/rg 'rg -n --color always "Entry|Account" "$PWD/services"'
    take alone/data 'seq -f "%g,EUR,ok" 150 >rows.csv; gzip rows.csv; zcat rows.csv.gz'
    take log/numbers 'seq 20000'
}
