const { green, red } = require('../checks');
green(describe, it, require('node:assert').deepStrictEqual);
red(describe, it, require('node:assert').deepStrictEqual);
