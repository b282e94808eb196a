// Adds slack to final MIR, applies every `spare` fix, then has llc's two passes look for a wait to put back: `npm run check:spare -- FILE...`.
import { readFileSync } from 'node:fs';
import { fixed } from '../../test/support/analyse.ts';
import { llcOnMir, outputOf } from '../llvm.mjs';

const WAIT = /^\s*(?:S_NOP|S_WAIT|V_NOP)/;
let [functions, saved, faults] = [0, 0, 0];

/** Compiler output has next to nothing to spare, so this adds waits and NOPs that nothing needs. */
function withSlack(text: string): string {
  const wait = /-mcpu=gfx12/.test(text) ? 'S_WAIT_LOADCNT_DSCNT 0' : 'S_WAITCNT 0';
  let count = 0;
  return text.replace(/^ {4}(?:renamable )?\$vgpr.*\n/gm, (line) =>
    ++count % 13 === 0 ? `    ${count % 2 ? wait : 'S_NOP 2'}\n${line}` : line,
  );
}

/** For each function, the waits above each of its other lines. */
function waitsAfter(passes: string, text: string): Map<string, string[]> {
  const target = text.match(/-m(?:triple|cpu)=\S+/g)!.slice(0, 2);
  const output = outputOf(llcOnMir([...target, `-run-pass=${passes}`], text));
  const entries = output
    .split(/^name: +/m)
    .slice(1)
    .map((section) => {
      const gaps = [''];
      for (const line of section.slice(section.indexOf('\nbody:')).split('\n')) {
        if (WAIT.test(line)) gaps.push(gaps.pop() + line);
        // The pass repeats this message on code that is finished.
        else if (!/^\s*(?:S_SENDMSG 3|$)/.test(line)) gaps.push('');
      }
      return [section.split('\n', 1)[0]!, gaps] as const;
    });
  return new Map(entries);
}

for (const path of process.argv.slice(2)) {
  const original = withSlack(readFileSync(path, 'utf8'));
  const [before, after] = [original, fixed(original, { only: ['spare'], rules: 'llvm-22' })].map((text) => ({
    own: waitsAfter('none', text),
    fixed: waitsAfter('si-insert-waitcnts,post-RA-hazard-rec', text),
  }));
  for (const [name, gaps] of after!.own) {
    const isAddedIn = ({ own, fixed }: typeof after & {}, at: number) => own.get(name)![at] !== fixed.get(name)![at];
    const back = gaps.findIndex((_, at) => isAddedIn(after!, at) && !isAddedIn(before!, at));
    functions++;
    saved += gaps.filter((gap, at) => gap !== before!.own.get(name)![at]).length;
    if (back >= 0 && ++faults)
      console.log(`${path}: ${name}: '${gaps[back]!.trim()}' becomes '${after!.fixed.get(name)![back]?.trim()}'`);
  }
}
console.log(`spare: ${saved} places loosened in ${functions} functions; llc puts a wait back in ${faults}`);
process.exitCode = faults > 0 || saved === 0 ? 1 : 0;
