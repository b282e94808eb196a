import { basename } from 'node:path';
import { check, product } from '../lib/product.mjs';
import { describe, isError, recordFault } from '../lib/tally.mjs';

/** Today's llc cannot read these files, so it cannot count their hazards. */
const HAZARDS = { 'syntax-2017.mir': 2 };

/** A file in an old LLVM's spellings has no error, and its hazards are found. */
export function spellings(files) {
  for (const file of files) recordFault(basename(file), faultOfSpellings(file, product));
}

export function faultOfSpellings(file, command) {
  const found = check([file], [], command).get(file);
  const error = found.find(isError);
  if (error) return describe(error);
  const hazards = found.filter(({ code }) => code.startsWith('hazard/')).length;
  const wanted = HAZARDS[basename(file)];
  return hazards !== wanted && `${hazards} hazards, wanted ${wanted}`;
}
