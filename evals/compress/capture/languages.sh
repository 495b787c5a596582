# shellcheck shell=bash disable=SC2016 # The shell that runs a command is the one to expand it.
# Test runners, compilers, linters and stack traces.

capture_py() {
    enter shop py
    export PYTHONPATH=.
    take pytest/green 'pytest tests/test_green.py'
    take pytest/green-verbose 'pytest -v tests/test_green.py'
    take pytest/green-colour 'pytest -v --color=yes tests/test_green.py -k "fits or 29"'
    take pytest/failing 'pytest tests/test_cart.py'
    take pytest/failing-colour 'pytest --color=yes -vv tests/test_cart.py'
    take pytest/failing-short 'pytest -q --tb=short tests/test_cart.py'
    take pytest/failing-piped 'pytest tests/test_cart.py 2>&1 | tail -60'
    take pytest/odd-one-out 'pytest tests/test_rates.py'
    take pytest/values 'pytest tests/test_values.py'
    take pytest/all-verbose 'python -m pytest -v tests'
    take pytest/import-error 'pytest broken tests/test_green.py'
    take pytest/workers 'pytest -n 2 -v tests/test_cart.py tests/test_values.py'
    take pytest/coverage 'pytest --cov=shop --cov-report=term-missing --durations=3 tests/test_green.py'
    take pytest/mixed 'pytest more -k "not dollars"'
    take pytest/many-values 'pytest more -k dollars'
    take pytest/locals 'pytest -l -rA more -k "orders or letter or export or tool or decimal"'
    take pytest/native 'pytest -q --tb=native more -k "not dollars"'
    take pytest/names-only 'pytest -q --tb=line more'
    take pytest/collected 'pytest --collect-only -q more'
    take unittest/failing 'python -m unittest units/test_units.py'
    take unittest/failing-verbose 'python -m unittest -v units/test_units.py'
    take unittest/green-verbose 'python -m unittest -v units.test_units.SlugTest'
    take lint/ruff 'ruff check --select E,F,B,UP shop'
    take lint/ruff-concise 'ruff check --select E,F,B,UP,ANN --output-format concise shop tests'
    take lint/mypy 'mypy --strict shop'
    take lint/mypy-pretty 'mypy --pretty --show-column-numbers shop'
    take lint/pylint 'pylint shop'
    take lint/pyright 'pyright shop more'
    take lint/chained 'ruff check --select E,F shop; mypy shop; pytest -q tests/test_green.py'
    take trace/python-chained 'python -c "from shop.cart import load; load(\"{oops\")"'
    take trace/python-library 'python fetch.py'
    take json/ruff 'ruff check --select E,F --output-format json shop'
    take log/service 'python -m shop.service 120'
    take log/service-json 'python -m shop.service 90 --json'
    take log/service-long 'python -m shop.service 700'
    python -m shop.service 60 >service.log
    take log/printed 'tail -n 100 service.log'
    take install/progress-bar 'python resize.py'
    take alone/source 'cat shop/cart.py'
    pytest -v tests/test_values.py >expected.txt || :
    take alone/looks-like-tests 'sed -n 1,60p expected.txt'
    unset PYTHONPATH
}

capture_rs() {
    enter ledger rs
    printf '[package]\nname = "ledger"\nversion = "0.3.1"\nedition = "2021"\n[features]\nmore = []\nreport = []\n' >Cargo.toml
    for n in $(seq 60); do
        echo "#[test] fn round_trip_$n() { assert_eq!(parse(&\"a $n\".into()).cents, $n); }"
    done >src/round_trips.rs
    take cargo-test/failing 'cargo test'
    take cargo-test/green 'cargo test round_trip'
    take cargo-test/quiet 'cargo test -q'
    take cargo-test/colour 'cargo test --color always -- --color always'
    take cargo-test/backtrace 'RUST_BACKTRACE=1 cargo test 2>&1 | tail -100'
    take cargo-test/nextest-failing 'cargo nextest run --no-fail-fast'
    take cargo-test/nextest-green 'cargo nextest run round_trip'
    take cargo-test/mixed 'cargo test --features more --no-fail-fast'
    take cargo-test/uncaptured 'cargo test --features more --test more -- --nocapture'
    take cargo-test/nextest-mixed 'cargo nextest run --features more --no-fail-fast --test more'
    take compiler/rustc-traits 'rustc --edition 2021 src/traits.rs'
    take compiler/rustc 'cargo build --features report'
    take compiler/rustc-colour 'cargo check --features report --color always'
    take lint/clippy 'cargo clippy'
    take lint/clippy-deny 'cargo clippy --all-targets -- -D warnings'
    take trace/rust 'RUST_BACKTRACE=1 cargo run -q -- "cash ten"'
    take trace/rust-full 'RUST_BACKTRACE=full target/debug/ledger cash'
    take json/cargo-metadata 'cargo metadata --format-version 1 --no-deps | jq .'
}

capture_go() {
    enter depot go
    printf 'module example.test/acme/depot\n\ngo 1.22\n' >go.mod
    for name in auth billing cache config export mail orders queue routes search store users; do
        mkdir -p "internal/$name"
        printf 'package %s\n\nimport "testing"\n\nfunc TestLoads(t *testing.T) {}\n' "$name" >"internal/$name/load_test.go"
    done
    take go-test/packages 'go test ./internal/... ./cmd/...'
    take go-test/failing 'go test ./...'
    take go-test/failing-verbose 'go test -v ./stock'
    take go-test/green-verbose 'go test -v -run "Label|Import|Loads" ./...'
    take go-test/piped 'go test -v -run "Label|Boxes" ./stock 2>&1 | tail -70'
    take go-test/chatty 'go test -v -tags ledger -run "Rows|Example" ./ledger'
    take go-test/timeout 'go test -tags ledger -timeout 1s ./ledger'
    take go-test/benchmarks 'go test -tags ledger -run NONE -bench . -benchtime 10x -benchmem ./ledger'
    take go-test/events 'go test -json -run Boxes ./stock'
    take compiler/go-build 'go build -tags report ./...'
    take lint/go-vet 'go vet -tags audit ./...'
    take trace/go 'GOTRACEBACK=all go run ./cmd/depot'
    take json/go-list 'go list -json ./stock'
}

capture_js() {
    enter store js
    echo '{"name":"store","version":"1.0.0","scripts":{"test":"jest --verbose jest/","lint":"eslint src"}}' >package.json
    mkdir jest vitest bun node
    for suite in green red many; do
        echo "require('../checks').$suite(describe, test, (a, b) => expect(a).toEqual(b));" >"jest/$suite.test.js"
        printf "import checks from '../checks.js';\nchecks.%s(describe, test, (a, b) => expect(a).toEqual(b));\n" "$suite" >"vitest/$suite.test.mjs"
        cp "jest/$suite.test.js" bun/
        printf "const { describe, test } = require('node:test');\nrequire('../checks').%s(describe, test, require('node:assert').deepStrictEqual);\n" "$suite" >"node/$suite.test.js"
    done
    sed -i "1i const { describe, test, expect } = require('bun:test');" bun/*.js
    take js-test/jest-green 'jest --verbose jest/green'
    take js-test/jest-failing 'jest jest/red jest/green'
    take js-test/jest-colour 'jest --colors --verbose jest/red'
    take js-test/jest-odd-one-out 'jest jest/many'
    echo "require('../src/gone');" >jest/suite.test.js
    take js-test/jest-suite-fails 'jest --verbose jest/suite jest/green'
    take js-test/npm-test 'npm test 2>&1 | tail -120'
    take js-test/vitest-green 'vitest run --globals --reporter=verbose vitest/green'
    take js-test/vitest-failing 'vitest run --globals vitest/red vitest/green'
    take js-test/vitest-colour 'FORCE_COLOR=1 vitest run --globals --reporter=verbose vitest/red vitest/many'
    echo "test('starts a timer', async () => { Promise.reject(new Error('socket closed early')); await new Promise((done) => setTimeout(done, 20)); });" >vitest/late.test.mjs
    take js-test/vitest-unhandled 'vitest run --globals vitest/late vitest/green'
    take js-test/bun-green 'bun test bun/green'
    take js-test/bun-failing 'bun test bun/red bun/green'
    take js-test/bun-odd-one-out 'bun test bun/many'
    take js-test/node-green 'node --test node/green.test.js'
    take js-test/node-failing 'node --test node/red.test.js'
    take js-test/node-spec 'node --test --test-reporter=spec node/red.test.js node/green.test.js'
    take js-test/jest-mixed 'jest --verbose more/orders'
    take js-test/vitest-mixed 'vitest run --globals more/orders'
    take js-test/bun-mixed 'bun test more/orders'
    take js-test/mocha 'mocha more/mocha.spec.js'
    take compiler/tsc 'tsc --noEmit --strict ts/routes/users.ts'
    take compiler/tsc-pretty 'tsc --noEmit --strict --pretty ts/routes/users.ts'
    take lint/eslint 'npm run lint'
    take lint/eslint-colour 'eslint --color src'
    take trace/node 'node src/cli.js'
    take json/eslint 'eslint -f json src'
}

capture_c() {
    enter queue c
    mkdir parts
    for name in alloc buffer clock codec digest event filter hash list parse ring table timer trace; do
        echo "int ${name}_version(void) { return 1; }" >"parts/$name.c"
    done
    take compiler/gcc 'gcc -Wall -c src/broken.c'
    take compiler/gcc-colour 'gcc -Wall -Wextra -fdiagnostics-color=always -fsyntax-only src/queue.c src/main.c'
    take compiler/template-sort 'g++ -c src/sort.cpp'
    take compiler/template-overloads 'g++ -c src/print.cpp'
    take compiler/make-green 'make libparts.a'
    take compiler/linker 'gcc -g -w src/main.c src/queue.c'
    take compiler/make-link 'make -B'
    take trace/sanitizer 'gcc -g -w -fsanitize=address more/overflow.c && ./a.out'
    take compiler/make-error 'make -B -C "$PWD" broken'
}

capture_java() {
    enter bank java
    local plugin='<plugin><artifactId>maven-%s-plugin</artifactId><version>%s</version></plugin>'
    {
        echo '<project><modelVersion>4.0.0</modelVersion><groupId>test.example</groupId>'
        echo '<artifactId>bank</artifactId><version>1.0</version><properties>'
        echo '<maven.compiler.source>17</maven.compiler.source><maven.compiler.target>17</maven.compiler.target>'
        echo '</properties><dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId>'
        echo '<version>4.x</version></dependency></dependencies><build><plugins>'
        # shellcheck disable=SC2059
        printf "$plugin" resources 3.3.0 compiler 3.10.1 surefire 2.22.3
        echo '</plugins></build></project>'
    } >pom.xml
    cp -RL /usr/share/maven-repo ../m2 2>/dev/null || :
    export MAVEN_OPTS="-Dmaven.repo.local=$PWD/../m2" GRADLE_USER_HOME=$PWD/../gradle
    take jvm-test/maven-failing 'mvn -o -B test -DtrimStackTrace=false'
    take jvm-test/maven-green 'mvn -o test -Dstyle.color=always -Dtest=AccountTest#startsEmpty'
    take jvm-test/gradle-failing 'gradle --offline --no-daemon test'
    take jvm-test/gradle-green 'gradle --offline --no-daemon clean build -x test --console=plain'
    take trace/java 'java -cp target/classes bank.Account 5 12.50'
    take compiler/javac 'javac -Xlint:all -d out -cp target/classes broken/Report.java'
    cp broken/Report.java src/main/java/bank/
    take compiler/maven 'mvn -o -B compile'
}
