// Each kind of input, grown in each way. A copy is one round of a matrix multiplication's loop.
import { readFileSync } from 'node:fs';
import { COMMAND, dump } from '../../test/support/pass-log.ts';

type Copy = (number: number) => string;

const times = (count: number, part: Copy) => Array.from({ length: count }, (_, index) => part(index)).join('');

/** Every fourth copy lacks its first wait, so there is something to fix. Each has lines of its own, as real code would. */
const copiesOf =
  (code: string): Copy =>
  (number) =>
    (number % 4 === 1 ? code.replace(/.*s_waitcnt.*\n/i, '') : code).replace(/\n/g, ` ; ${number}\n`);

const finished = copiesOf(
  /\n {2}bb\.2 [^]*?\n\s*\n([^]*?) {4}S_CBRANCH/
    .exec(readFileSync('examples/gemm.mir', 'utf8'))![1]!
    .replace(/ ::.*/g, ''),
);

const assembly = copiesOf(
  `\tglobal_load_dwordx2 v[26:27], v[18:19], off
\ts_lshl_b32 s12, s11, 11
\tv_lshl_or_b32 v25, v0, 3, s12
\tv_lshl_add_u64 v[18:19], v[18:19], 0, s[0:1]
\ts_waitcnt vmcnt(0)
\tds_write_b64 v25, v[26:27]
\ts_waitcnt lgkmcnt(0)
\ts_barrier
\tds_read_b64 v[34:35], v25
\ts_waitcnt lgkmcnt(0)
\tv_mfma_f32_16x16x16_f16 v[14:17], v[34:35], v[26:27], v[14:17]
\ts_cmp_lg_u32 s8, s11
`.repeat(2),
);

/** Copy `number` takes its address and its sum from the one before. */
const virtual: Copy = (number) =>
  times(2, (half) => {
    const at = (offset: number) => `%${10 * (2 * number + half + 1) + offset}`;
    return `    ${at(2)}:vreg_64_align2 = GLOBAL_LOAD_DWORDX2 ${at(-10)}, 0, 0, implicit $exec
    ${at(3)}:sreg_32 = S_LSHL_B32 %2, ${number % 32}, implicit-def dead $scc
    ${at(4)}:sreg_32 = S_AND_B32 ${at(3)}, 2048, implicit-def dead $scc
    ${at(5)}:vgpr_32 = V_LSHL_OR_B32_e64 %3, 3, ${at(4)}, implicit $exec
    ${at(0)}:vreg_64_align2 = V_LSHL_ADD_U64_e64 ${at(-10)}, 0, 64, implicit $exec
    DS_WRITE_B64_gfx9 ${at(5)}, ${at(2)}, 0, 0, implicit $exec
    S_BARRIER
    ${at(6)}:vreg_64_align2 = DS_READ_B64_gfx9 ${at(5)}, 0, 0, implicit $exec
    ${at(7)}:vreg_64_align2 = DS_READ_B64_gfx9 ${at(5)}, 512, 0, implicit $exec
    ${at(8)}:vreg_128_align2 = COPY ${at(-9)}
    ${at(1)}:vreg_128_align2 = V_MFMA_F32_16X16X16F16_vgprcd_e64 ${at(6)}, ${at(7)}, ${at(8)}, 0, 0, 0, implicit $mode, implicit $exec
    S_CMP_LG_U32 %2, ${at(4)}, implicit-def $scc
`;
  });
const VIRTUAL_INPUTS = ['vreg_64_align2', 'vreg_128_align2', 'sreg_32', 'vgpr_32']
  .map((name, number) => `    %${number}:${name} = IMPLICIT_DEF\n`)
  .join('');

const run = (pass: string, rest = '') => `# RUN: llc -mtriple=amdgcn -mcpu=gfx942 -run-pass=${pass} %s -o -${rest}\n`;
const mirFunction = (number: number, body: string, start = '') =>
  `---\nname: f${number}\ntracksRegLiveness: ${start !== ''}\nbody: |\n  bb.0:\n${start}${body}  bb.99998:\n    S_ENDPGM 0\n...\n`;
const loop = (number: number, body: string) =>
  `  bb.${number}:\n${body}    S_CBRANCH_SCC1 %bb.${number}, implicit $scc\n`;

function mirShapes(kind: string, copy: Copy, start?: string) {
  const file = (functions: string) => run('none') + functions;
  return {
    [`${kind}-instructions.mir`]: (copies: number) => file(mirFunction(0, times(copies, copy), start)),
    [`${kind}-blocks.mir`]: (copies: number) =>
      file(
        mirFunction(
          0,
          times(copies, (number) => loop(number + 1, copy(number))),
          start,
        ),
      ),
    [`${kind}-functions.mir`]: (copies: number) =>
      file(
        times(copies, (number) =>
          mirFunction(number, copy(start ? 0 : number).replace(/\n/g, ` ; ${number}\n`), start),
        ),
      ),
  };
}

const TARGET = '\t.amdgcn_target "amdgcn-amd-amdhsa--gfx942"\n\t.text\n';
const asmFunction = (number: number, body: string) => `\t.type f${number},@function\nf${number}:\n${body}\ts_endpgm\n`;
const dumpOf = (pass: number, body: string) =>
  dump(`pass${pass}`, body.replace(/ ;.*/g, '').trim().split(/\n\s*/)).replace('TracksLiveness, ', '');
const checkLines = (number: number, body: string) =>
  `    ; CHECK-LABEL: name: f${number}{{$}}\n${body.replace(/^ +(.*?) ;.*/gm, '    ; CHECK: $1')}`;

/** By file name. */
export const SHAPES: Record<string, (copies: number) => string> = {
  ...mirShapes('finished', finished),
  ...mirShapes('virtual', virtual, VIRTUAL_INPUTS),
  'assembly-instructions.s': (copies) => TARGET + asmFunction(0, times(copies, assembly)),
  'assembly-blocks.s': (copies) =>
    TARGET +
    asmFunction(
      0,
      times(copies, (number) => `.L${number}:\n${assembly(number)}\ts_cbranch_scc1 .L${number}\n`),
    ),
  'assembly-functions.s': (copies) => TARGET + times(copies, (number) => asmFunction(number, assembly(number))),
  'log-passes.log': (copies) => COMMAND + times(copies, (pass) => dumpOf(pass, finished(pass))),
  'log-instructions.log': (copies) =>
    COMMAND +
    times(4, (pass) =>
      dumpOf(
        pass,
        times(copies / 4, (number) => finished(number + pass)),
      ),
    ),
  'lit-functions.mir': (copies) =>
    run('si-insert-waitcnts', ' | FileCheck %s') +
    times(copies / 2, (number) => mirFunction(number, checkLines(number, finished(0)) + finished(number))),
};
