#!/usr/bin/env node
// Runs the `tare` of this platform's package. `tare install` copies the programs out of that
// package, so no hook ever starts Node.
"use strict";

const { spawnSync } = require("node:child_process");

const name = `tare-hooks-${process.platform}-${process.arch}`;

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  console.error(`tare: ${message}`);
  process.exit(1);
}

/** @returns {string} */
function program() {
  try {
    return require.resolve(`${name}/bin/tare`);
  } catch {
    return fail(
      process.platform === "win32"
        ? "Windows is not supported. Install tare inside WSL."
        : `the package ${name} is not installed. Install again without --omit=optional. ` +
            "There are packages for Linux and macOS, on x64 and arm64.",
    );
  }
}

const { error, signal, status } = spawnSync(program(), process.argv.slice(2), { stdio: "inherit" });
if (error) fail(`cannot start the program in ${name}: ${error.message}`);
if (signal) process.kill(process.pid, signal);
process.exit(status ?? 1);
