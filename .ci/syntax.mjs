// What the conformance kit has no suite for: we read all that llc 22 reads, and the spellings of 2017.
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';

const kit = resolve(process.argv[2]);
const { mirFiles, runLines } = await import(pathToFileURL(`${kit}/conformance/lib/mir-text.mjs`).href);
const { check, llc } = await import(pathToFileURL(`${kit}/conformance/lib/programs.mjs`).href);

const isError = ({ severity }) => severity === 'error';
const faults = [];

const tests = mirFiles([`${kit}/llvm-tests`]);
if (tests.length === 0) faults.push("LLVM's tests are missing");
for (const [file, diagnostics] of check(tests, ['--only=syntax'])) {
  const error = diagnostics.find(isError);
  if (!error) continue;
  const text = readFileSync(file, 'utf8');
  const [target = { triple: 'amdgcn' }] = runLines(text);
  if (llc(target, 'none', text).status === 0) faults.push(`${file}:${error.line}: llc accepts this: ${error.message}`);
}

const old = `${kit}/cases/older-syntax/syntax-2017.mir`;
const found = check([old]).get(old);
const hazards = found.filter(({ code }) => code.startsWith('hazard/')).length;
if (hazards !== 2) faults.push(`${old}: ${hazards} hazards instead of 2`);
faults.push(...found.filter(isError).map(({ line, message }) => `${old}:${line}: ${message}`));

for (const fault of faults) console.log(`wrong: ${fault}`);
console.log(`syntax: ${faults.length} wrong in ${tests.length + 1} files`);
process.exitCode = faults.length === 0 ? 0 : 1;
