import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { runPass } from '../lib/llc.mjs';
import { runLines } from '../lib/mir-text.mjs';
import { check } from '../lib/product.mjs';
import { describe, isError, recordFault } from '../lib/tally.mjs';

/** We read all that llc reads. */
export function syntax(files) {
  for (const [file, diagnostics] of check(files, ['--only=syntax'])) {
    const error = diagnostics.find(isError);
    recordFault(basename(file), error && isReadByLlc(file) && `llc accepts this: ${describe(error)}`);
  }
}

function isReadByLlc(file) {
  const text = readFileSync(file, 'utf8');
  const [target = { triple: 'amdgcn' }] = runLines(text);
  return runPass(target, 'none', text).status === 0;
}
