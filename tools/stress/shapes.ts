// Runs `check` on input of hard shapes, under a cap on memory and on time.
// usage: npm run shapes -- [NAME...]
import { spawnSync } from 'node:child_process';
import { CLI, folderWith } from '../../test/support/cli.ts';
import { COMMAND, dump, LOAD as LOGGED_LOAD, STORE } from '../../test/support/pass-log.ts';
import { Random } from '../../test/reliability/inputs.ts';

const HEAP_MEGABYTES = 1024;
const SECONDS = 20;

const times = (count: number, part: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => part(index)).join('');
const file = (body: string, { mcpu = 'gfx942', header = 'tracksRegLiveness: true\n' } = {}) =>
  `# RUN: llc -mtriple=amdgcn -mcpu=${mcpu} %s\n---\nname: f\n${header}body: |\n${body}...\n`;
const block = (number: number, ...lines: string[]) =>
  `  bb.${number}:\n${lines.map((line) => `    ${line}\n`).join('')}`;
const branch = (to: number) => `S_CBRANCH_SCC1 %bb.${to}, implicit undef $scc`;
const MOVE = '$vgpr1 = V_MOV_B32_e32 0, implicit $exec';
const LOAD = '$vgpr2 = GLOBAL_LOAD_DWORD undef $vgpr4_vgpr5, 0, 0, implicit $exec';
const USE = '$vgpr0 = V_MOV_B32_dpp undef $vgpr0, undef $vgpr1, 1, 15, 15, 0, implicit $exec';
const END = 'S_ENDPGM 0';
const random = new Random(1);

const SHAPES: Record<string, () => string | Uint8Array> = {
  chain: () => file(times(50_000, (n) => block(n, n % 2 ? USE : MOVE)) + block(50_000, END)),
  'chain-of-values': () =>
    file(
      block(0, '%0:sreg_32 = S_MOV_B32 0') +
        times(50_000, (n) => block(n + 1, `%${n + 1}:sreg_32 = COPY %${n >> 1}`)) +
        block(50_001, END),
    ),
  'chain-of-scalar-writes': () =>
    file(
      block(0, LOAD, MOVE) + times(50_000, (n) => block(n + 1, `$sgpr${n % 50} = S_MOV_B32 0`)) + block(50_001, END),
      { mcpu: 'gfx1010' },
    ),
  ...Object.fromEntries(
    ['gfx1010', 'gfx1100 -mattr=+wavefrontsize64', 'gfx1200', 'gfx1250'].map((mcpu) => [
      `long-stretches-${mcpu.split(' ')[0]}`,
      () => {
        const mask = '$vgpr1 = V_CNDMASK_B32_e64 0, 0, 0, 1, undef $sgpr90_sgpr91, implicit $exec';
        const scalar = times(30_000, (n) => `$sgpr${n % 50} = S_MOV_B32 ${n}\n    `);
        const vector = times(
          30_000,
          (n) => `$sgpr${n % 50} = V_READFIRSTLANE_B32 undef $vgpr${n % 7}, implicit $exec\n    `,
        );
        return file(block(0, LOAD, mcpu.includes('64') ? mask : MOVE, scalar + vector + END), { mcpu });
      },
    ]),
  ),
  diamonds: () =>
    file(
      times(
        10_000,
        (n) =>
          block(3 * n, USE, branch(3 * n + 2)) +
          block(3 * n + 1, LOAD, `S_BRANCH %bb.${3 * n + 3}`) +
          block(3 * n + 2, MOVE),
      ) + block(30_000, END),
    ),
  'deep-loops': () =>
    file(
      block(0) +
        times(5000, (n) => block(n + 1, LOAD)) +
        times(5000, (n) => block(5001 + n, MOVE, branch(5000 - n))) +
        block(10_001, END),
    ),
  'deep-loops-gfx12': () =>
    file(
      block(0) +
        times(5000, (n) => block(n + 1, `$sgpr${n % 90} = S_MOV_B32 0`)) +
        times(5000, (n) => block(5001 + n, MOVE, branch(5000 - n))) +
        block(10_001, END),
      { mcpu: 'gfx1200' },
    ),
  'one-join': () => file(times(20_000, (n) => block(n, MOVE, branch(20_000))) + block(20_000, USE, END)),
  'long-clause': () => file(block(0, `${LOAD}\n    `.repeat(50_000) + END)),
  'one-bundle': () => file(block(0, 'BUNDLE {', `${MOVE}\n    `.repeat(50_000) + '}', END)),
  'long-line': () => file(block(0, `S_NOP 0${', implicit undef $vgpr0'.repeat(50_000)}`, END)),
  'long-line-of-values': () => file(block(0, `S_NOP 0${times(70_000, (n) => `, implicit %${n}`)}`, END)),
  'long-word': () =>
    file(block(0, 'V'.repeat(2 ** 20), `$${'v'.repeat(2 ** 20)} = IMPLICIT_DEF`, `${' '.repeat(2 ** 20)}x y`)),
  'deep-brackets': () =>
    file(block(0, `DBG_VALUE !DIExpression${'('.repeat(500_000)}`, '{'.repeat(500_000), '}'.repeat(500_000))),
  'deep-yaml': () => file(block(0, END), { header: `registers: ${'['.repeat(500_000)}\n` }),
  'alias-bomb': () =>
    file(block(0, END), { header: `a0: &a0 [x, x]\n${times(60, (n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]\n`)}` }),
  'many-errors': () =>
    file(
      block(
        0,
        times(100_000, (n) => `$vgpr0 = V_MOV_B${n}_e32 0\n    `),
      ),
    ),
  'many-documents': () => times(50_000, (n) => `---\nname: f${n}\n...\n`),
  'control-characters': () => times(2 ** 21, () => String.fromCharCode(random.below(128))),
  binary: () => Uint8Array.from({ length: 2 ** 22 }, () => random.below(256)),
};

/** As many parts as make 16 MB. */
const filling = (part: (index: number) => string) => times(Math.ceil(16e6 / part(0).length), part);
/** One instruction in 20 lacks its `implicit $exec`, which has a fix. */
const faultyFunctions = (length: number, run = '') => {
  const add = (n: number) => `%${n + 1}:vgpr_32 = V_ADD_U32_e32 1, %${n}${n % 20 ? ', implicit $exec' : ''}\n    `;
  const body = block(0, '%0:vgpr_32 = IMPLICIT_DEF', times(length, add) + END);
  const functions = filling((n) => `---\nname: f${n}\ntracksRegLiveness: true\nbody: |\n${body}...\n`);
  return `# RUN: llc -mtriple=amdgcn -mcpu=gfx942 %s${run}\n${functions}`;
};

/** A tenth of the 160 MB that must fit, so they get a tenth of the heap. */
const LONG_SHAPES: Record<string, readonly [text: () => string, format: string]> = {
  'functions-with-fixes': [() => faultyFunctions(2000), 'text'],
  'functions-with-fixes-json': [() => faultyFunctions(2000), 'json'],
  'functions-with-fixes-sarif': [() => faultyFunctions(2000), 'sarif'],
  'long-lit-test': [() => faultyFunctions(2000, ' | FileCheck %s\n# CHECK: name'), 'text'],
  'long-log': [
    () => {
      const body = [...Array<string>(500).fill('$vgpr4 = V_MOV_B32_e32 1, implicit $exec'), LOGGED_LOAD, STORE];
      return COMMAND + filling((n) => dump(`pass-${n % 100}`, body, 'After', `k${Math.floor(n / 100)}`));
    },
    'text',
  ],
};

let failures = 0;
for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys({ ...SHAPES, ...LONG_SHAPES })) {
  const [make, format] = LONG_SHAPES[name] ?? [SHAPES[name], 'text'];
  const heap = name in LONG_SHAPES ? Math.round(HEAP_MEGABYTES / 10) : HEAP_MEGABYTES;
  const { path } = folderWith({ 'shape.mir': make() });
  const start = performance.now();
  const { status, stdout, stderr } = spawnSync(
    process.execPath,
    [`--max-old-space-size=${heap}`, CLI, 'check', `--format=${format}`, path('shape.mir')],
    {
      encoding: 'utf8',
      timeout: SECONDS * 1000,
      maxBuffer: 2 ** 26,
    },
  );
  const isFine =
    (status === 0 || status === 1 || (status === 2 && ['binary', 'control-characters'].includes(name))) &&
    !/internal-error|\n +at /.test(stdout + stderr);
  if (!isFine) failures++;
  const last = (stdout + stderr).trim().split('\n').at(-1)!.slice(0, 90);
  console.log(
    `${isFine ? 'ok    ' : 'FAILED'} ${name.padEnd(26)} ${((performance.now() - start) / 1000).toFixed(1).padStart(5)} s  ${last}`,
  );
}
process.exitCode = failures > 0 ? 1 : 0;
