import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { refusalOf } from '../lib/llc.mjs';
import { runLines, targetFlags } from '../lib/mir-text.mjs';
import { check, groupByFlags, RELEASE_FLAG } from '../lib/product.mjs';
import { describe, isError, recordFault } from '../lib/tally.mjs';

/** We report an error exactly where llc refuses the file, on its first RUN line's GPU. */
export function agree(files) {
  const jobs = files.flatMap((file) => {
    const text = readFileSync(file, 'utf8');
    const [target] = runLines(text);
    return target ? [{ file, text, target, flags: [RELEASE_FLAG, ...targetFlags(target)] }] : [];
  });
  for (const group of groupByFlags(jobs)) {
    const found = check(
      group.map(({ file }) => file),
      group[0].flags,
    );
    for (const { file, text, target } of group) {
      const refusal = refusalOf(target, text);
      const error = found.get(file).find(isError);
      recordFault(basename(file), refusal ? !error && `llc says: ${refusal}` : error && describe(error));
    }
  }
}
