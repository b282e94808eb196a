// An `import` would run the library at every start. A `require` in a function runs it on first use, also in a bundle.
exports.loadRe2 = () => require('re2js').RE2JS;
