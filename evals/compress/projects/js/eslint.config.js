const rules = ['no-unused-vars', 'no-undef', 'no-debugger', 'eqeqeq'].map((name) => [name, 'error']);
module.exports = [
  { files: ['src/**/*.js'], rules: { ...Object.fromEntries(rules), 'no-var': 'warn', 'prefer-const': 'warn' } },
];
