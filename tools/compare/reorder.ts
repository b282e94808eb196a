// Holds merging, `diff` and moves against llc. Usage: tsx tools/compare/reorder.ts [--seed N] FILE_OR_FOLDER...
// It takes `*.ssa.mir` (stopped before si-load-store-opt), `*.pre-ra.mir` (stopped after machine-scheduler),
// `*.final.mir` and memory-order-kept.mir. Each needs a RUN line with the triple and the GPU.
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { DEFAULT_SETTINGS } from '@amdgpu-mir/shared';
import { moveInstruction } from '../../server/src/ide/move.ts';
import { seeded } from '../../test/meaning/mutations.ts';
import { releases } from '../tables/shipped.ts';
import { SourceText } from '../../server/src/text/source.ts';
import { Baseline } from '../../server/src/workspace/baseline.ts';
import { MirDocument } from '../../server/src/workspace/document.ts';
import { llcOnMir, outputOf, run } from '../llvm.mjs';

const SWAPS = 1000;
const MOVES_PER_FILE = 1000;
const LEAST_RECALL = 0.9;
const FAMILIES = [
  /\bDS_(READ|WRITE)/g,
  /\bS_(BUFFER_)?LOAD_/g,
  /\bBUFFER_(LOAD|STORE)_/g,
  /\b(GLOBAL|FLAT)_(LOAD|STORE)_/g,
];
const CLI = fileURLToPath(new URL('../../dist/cli.cjs', import.meta.url));

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { seed: { type: 'string', default: '1' } },
});
const files = positionals.flatMap((path) =>
  statSync(path).isDirectory()
    ? readdirSync(path)
        .sort()
        .map((name) => join(path, name))
    : [path],
);

const read = (file: string): string => readFileSync(file, 'utf8');
const ending = (suffix: string): string[] => files.filter((file) => file.endsWith(suffix));
const below = seeded(Number(values.seed));
const functionsOf = (text: string): string[] => text.split(/^(?=---\s*$)/m).filter((part) => /^name:/m.test(part));
const isProblem = ({ severity }: { severity: string }): boolean => severity !== 'info';

function llc(text: string, ...flags: string[]): ReturnType<typeof run> {
  const target = /^# RUN: .*/m.exec(text)![0].match(/-m(?:triple|cpu|attr)=\S+/g)!;
  return llcOnMir([...target, ...flags], text);
}

function afterPass(text: string, pass: string, ...flags: string[]): string {
  return outputOf(llc(text, `-run-pass=${pass}`, ...flags));
}

function isVerified(file: string, text: string): boolean {
  const { status, stderr } = llc(text, '-run-pass=none', '-verify-machineinstrs');
  if (status !== 0) console.log(`${basename(file)}: ${/(?:error|Bad machine code): .*/.exec(stderr)?.[0]}`);
  return status === 0;
}

function diff(file: string, after: string): { status: number | null; found: { severity: string; message: string }[] } {
  const { status, stdout } = run(process.execPath, [CLI, 'diff', '--format=json', file, '-'], after);
  return { status, found: JSON.parse(stdout).files[0].diagnostics };
}

function verdict(holds: boolean, figure: string): void {
  console.log(`${holds ? 'ok  ' : 'FAIL'} ${figure}`);
  if (!holds) process.exitCode = 1;
}

/** Each merge takes one access away, so they are counted by function and family. */
function merges(): void {
  const accesses = (text: string): number[] =>
    functionsOf(text).flatMap((part) => FAMILIES.map((family) => part.match(family)?.length ?? 0));
  let [theirs, shared, ours, verified] = [0, 0, 0, 0];
  for (const file of ending('.ssa.mir')) {
    const fixed = run(process.execPath, [CLI, 'fix', '--stdout', '--only=merge', file]).stdout;
    if (isVerified(file, fixed)) verified++;
    const [byLlc, byUs] = [accesses(afterPass(read(file), 'si-load-store-opt')), accesses(fixed)];
    for (const [at, count] of accesses(read(file)).entries()) {
      theirs += count - byLlc[at]!;
      ours += count - byUs[at]!;
      shared += count - Math.max(byLlc[at]!, byUs[at]!);
    }
  }
  const total = ending('.ssa.mir').length;
  verdict(total > 0 && verified === total, `merge: llc verifies ${verified} of ${total} fixed files`);
  verdict(
    theirs > 0 && shared >= LEAST_RECALL * theirs,
    `merge: ${shared} of llc's ${theirs} merges, and ${ours - shared} more`,
  );
}

function lostMemoryOrder(): void {
  const [file] = ending('memory-order-kept.mir');
  const result = file === undefined ? undefined : diff(file, afterPass(read(file), 'machine-scheduler'));
  const message = result?.found.find((each) => /GLOBAL_LOAD_DWORD.*GLOBAL_STORE_DWORD/.test(each.message))?.message;
  verdict(result?.status === 1 && message !== undefined, `diff on memory-order-kept.mir: ${message ?? 'nothing'}`);
}

function reschedules(): void {
  const opcodesOf = (part: string): string => String(part.slice(part.indexOf('\nbody:')).match(/\b[A-Z][A-Z_]{3}\w*/g));
  let [reordered, warnings, infos] = [0, 0, 0];
  for (const file of ending('.pre-ra.mir')) {
    const after = afterPass(read(file), 'machine-scheduler', '-amdgpu-sched-strategy=max-ilp');
    const old = functionsOf(read(file));
    reordered += functionsOf(after).filter((part, at) => opcodesOf(part) !== opcodesOf(old[at]!)).length;
    const { found } = diff(file, after);
    const problems = found.filter(isProblem);
    for (const { message } of problems.slice(0, 3)) console.log(`${basename(file)}: ${message}`);
    warnings += problems.length;
    infos += found.length - problems.length;
  }
  verdict(
    reordered > 0 && warnings === 0,
    `diff: ${warnings} warnings and ${infos} infos on ${reordered} functions that llc reordered`,
  );
}

/** The pair is found in the text alone: a line that writes `%N`, and the next line of its block that reads it. */
function pickSwap(lines: readonly string[]): [number, number] | undefined {
  const definition = below(lines.length);
  const name = /^ {4}(?:undef |early-clobber )*(%\d+(?:\.\w+)?):/.exec(lines[definition]!)?.[1];
  if (!name) return undefined;
  const mention = new RegExp(`(?<!undef )${name.replace('.', '\\.')}(?![\\w])`);
  for (let use = definition + 1; /^ {4}\S/.test(lines[use] ?? ''); use++) {
    const [results, operands] = lines[use]!.includes(' = ') ? lines[use]!.split(' = ') : ['', lines[use]];
    if (mention.test(operands!)) return lines[use] === lines[definition] ? undefined : [definition, use];
    if (results!.includes(name.split('.')[0]!)) return undefined;
  }
  return undefined;
}

function swaps(): void {
  const functions = ending('.pre-ra.mir').flatMap((file) =>
    functionsOf(read(file)).map((part) => `${/^# RUN: .*/m.exec(read(file))![0]}\n${part}`.split('\n')),
  );
  let [made, caught] = [0, 0];
  while (functions.length > 0 && made < SWAPS) {
    const lines = functions[below(functions.length)]!;
    const swap = pickSwap(lines);
    if (!swap) continue;
    const [definition, use] = swap;
    const swapped = lines.with(definition, lines[use]!).with(use, lines[definition]!);
    const found = new Baseline(SourceText.of(lines.join('\n'))).compare(
      new MirDocument(swapped.join('\n'), releases, DEFAULT_SETTINGS),
    );
    made++;
    if (found.some(({ code, range }) => code === 'order/register-dependence' && range.start.line === definition))
      caught++;
    else console.log(`missed:\n${lines[definition]}\n${lines[use]}`);
  }
  verdict(caught === SWAPS, `diff: catches ${caught} of ${made} swaps of a definition with its use`);
}

/** Whatever the editor lets a user move must pass llc's verifier and our own `diff`. */
function moves(): void {
  const inputs = ['.ssa.mir', '.pre-ra.mir', '.final.mir'].flatMap(ending);
  let [made, right] = [0, 0];
  for (const file of inputs) {
    const document = new MirDocument(read(file), releases, DEFAULT_SETTINGS);
    const baseline = new Baseline(document.source);
    const { functions } = document.outline;
    for (let attempt = 0; attempt < MOVES_PER_FILE; attempt++) {
      const { start, end, unit } = functions[below(functions.length)]!;
      const first = start + unit.text.body.start;
      const move = moveInstruction(document, first + below(end - first), below(2) ? 'up' : 'down');
      if (!move || 'refusal' in move) continue;
      document.source = document.source.applyEdits(move.edits());
      made++;
    }
    const found = baseline.compare(document);
    for (const { message } of found.slice(0, 3)) console.log(`${basename(file)}: ${message}`);
    if (isVerified(file, document.source.toString()) && found.length === 0) right++;
  }
  verdict(
    made > 0 && right === inputs.length,
    `move: llc and diff accept ${right} of ${inputs.length} files after ${made} random moves`,
  );
}

merges();
lostMemoryOrder();
reschedules();
swaps();
moves();
