// Random functions over a few registers, so that loads, uses and waits collide often.
import fc from 'fast-check';
import { printInstruction } from '../../server/src/frontend/mir/print.ts';
import { buildWaits } from '../../server/src/mir/waits.ts';
import { Target } from '../../server/src/target/target.ts';
import { isa } from '../support/isa.ts';

export const GPUS = 'gfx600 gfx700 gfx803 gfx900 gfx908 gfx90a gfx942 gfx1010 gfx1030 gfx1100 gfx1200 gfx1250'.split(
  ' ',
);

const EXEC = 'implicit $exec';
const RESOURCE = '$sgpr8_sgpr9_sgpr10_sgpr11';

/** Each takes two small numbers, for its registers or counts. */
function instructionsFor(mcpu: string): ((a: number, b: number) => string)[] {
  const target = Target.get(isa, { mcpu })!;
  const { generation } = target;
  const ds = generation >= 9 ? '_gfx9' : '';
  const m0 = generation >= 9 ? EXEC : `implicit $m0, ${EXEC}`;
  const buffer = generation >= 12 ? 'VBUFFER_OFFEN' : 'OFFEN';
  const wait = (counts) =>
    buildWaits(target, counts)
      .map((wait) => printInstruction(wait))
      .join('\n');
  const common = [
    (a, b) => `$vgpr${a} = V_MOV_B32_e32 $vgpr${b}, ${EXEC}`,
    (a, b) => `$vgpr${a} = V_MOV_B32_e32 $sgpr${b}, ${EXEC}`,
    (a, b) => `$vgpr${a} = DS_READ_B32${ds} $vgpr${b + 4}, 0, 0, ${m0} :: (load (s32), addrspace 3)`,
    (a, b) =>
      `$vgpr${a} = BUFFER_LOAD_DWORD_${buffer} $vgpr${b + 4}, ${RESOURCE}, $sgpr12, 0, 0, 0, ${EXEC} :: (load (s32), addrspace 1)`,
    (a) => wait({ load: a % 3 }),
    (a) => wait({ ds: a % 3 }),
    (a) => `S_NOP ${a}`,
  ];
  const rare = [
    (a, b) => `$sgpr${a} = S_MOV_B32 $sgpr${b}`,
    (a) => `$sgpr${a} = S_LOAD_DWORD_IMM $sgpr6_sgpr7, 0, 0 :: (invariant load (s32), addrspace 4)`,
    (a, b) => `DS_WRITE_B32${ds} $vgpr${a}, $vgpr${b}, 0, 0, ${m0} :: (store (s32), addrspace 3)`,
    (a, b) =>
      `BUFFER_STORE_DWORD_${buffer} $vgpr${a}, $vgpr${b}, ${RESOURCE}, $sgpr12, 0, 0, 0, ${EXEC} :: (store (s32), addrspace 1)`,
    (a) => `$sgpr12 = V_READFIRSTLANE_B32 $vgpr${a}, ${EXEC}`,
    (a, b) => `$sgpr${a} = V_READLANE_B32 $vgpr${b}, $sgpr12`,
    () => '$exec_lo = S_MOV_B32 $sgpr13',
    () => wait({ load: 0, ds: 0, exp: 0, ...(generation >= 12 && mcpu === 'gfx1250' && { exp: 7 }) }),
    () => (generation >= 12 ? 'S_WAIT_KMCNT 0' : 'S_BARRIER'),
  ];
  if (generation >= 7) {
    rare.push((a) => `$vgpr${a} = FLAT_LOAD_DWORD $vgpr8_vgpr9, 0, 0, ${EXEC}, implicit $flat_scr :: (load (s32))`);
  }
  if (generation >= 8 && generation < 12) {
    rare.push((a, b) => `$vgpr${a} = V_MOV_B32_dpp $vgpr${a}, $vgpr${b}, 1, 15, 15, 0, ${EXEC}`);
  }
  if (target.supports(isa.opcode('EXP')!)) {
    rare.push((a, b) => `EXP ${[0, 12, 13][b % 3]}, $vgpr${a}, $vgpr${a}, $vgpr${b}, $vgpr${b}, 0, 0, 15, ${EXEC}`);
  }
  return [...common, ...common, ...rare];
}

const small = fc.nat(5);
const block = fc.record({
  picks: fc.array(fc.tuple(fc.noBias(fc.nat(9999)), small, small), { maxLength: 14, size: 'max' }),
  jump: fc.option(small, { freq: 2 }),
});

/** Any block may branch to any but the first, so there are diamonds, loops, and loops with two entries. */
export const bodiesFor = (mcpu: string, more: ReturnType<typeof instructionsFor> = []) => {
  const choices = [...instructionsFor(mcpu), ...more];
  return fc.array(block, { minLength: 1, maxLength: 5 }).map((blocks) =>
    blocks
      .flatMap(({ picks, jump }, index) => [
        `bb.${index}:`,
        ...picks.map(([choice, a, b]) => choices[choice % choices.length]!(a, b)),
        ...(jump === null ? [] : [`S_CBRANCH_SCC1 %bb.${1 + (jump % blocks.length)}, implicit undef $scc`]),
      ])
      .concat(`bb.${blocks.length}:`, 'S_ENDPGM 0')
      .join('\n'),
  );
};

export const KERNEL = 'machineFunctionInfo:\n  isEntryFunction: true';

export const programs = fc
  .constantFrom(...GPUS)
  .chain((mcpu) => bodiesFor(mcpu).map((body) => ({ mcpu, body, header: KERNEL })));
