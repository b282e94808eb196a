// Random functions, each kind dense in one sort of trap.
import { dsRead, dsWrite, exp, file, globalLoad, globalStore, valu } from '../reorder/support.ts';
import type { Random } from './mutations.ts';

const pick = <T>(random: Random, ...choices: T[]) => choices[random(choices.length)]!;
const some = (random: Random, make: (at: number) => string | string[]) =>
  Array.from({ length: 5 + random(7) }, (_, at) => make(at)).flat();
const end = (registers: string[]) => `S_ENDPGM 0${registers.map((name) => `, implicit ${name}`).join('')}`;
const xor = (to: string, a: string, b: string) => `${to} = V_XOR_B32_e32 ${a}, ${b}, implicit $exec`;
const waitcnt = (vm: number, lgkm: number) => `S_WAITCNT ${(vm & 15) | 0x70 | (lgkm << 8) | ((vm >> 4) << 14)}`;
const NARROW_EXEC = '$exec = S_AND_B64 $exec, $sgpr0_sgpr1, implicit-def $scc';
const LIVE_INS = 'liveins: $sgpr0_sgpr1, $sgpr4_sgpr5, $vgpr0_vgpr1, $vgpr2_vgpr3, $vgpr4_vgpr5';
const BASES = [
  '%0:vgpr_32 = COPY $vgpr0',
  '%1:vgpr_32 = COPY $vgpr1',
  '%2:vreg_64_align2 = COPY $vgpr2_vgpr3',
  '%3:vreg_64_align2 = COPY $vgpr4_vgpr5',
];
const DATA = ['%4', '%5', '%6'];
const PROLOGUE = [...BASES, ...DATA.map((name, at) => valu(`${name}:vgpr_32`, String(at)))];

const program = (lines: string[], rest = {}) =>
  file(['bb.0:', LIVE_INS, ...lines], { mcpu: 'gfx942', header: 'tracksRegLiveness: true', ...rest });

function access(random: Random, to: string, data: string) {
  const [local, global] = random(4) ? ['%0', '%2'] : ['%1', '%3'];
  const offset = pick(random, 0, 4, 8, 12, 4000, 4004);
  return pick(
    random,
    dsRead(to, local, offset),
    dsRead(to, local, offset),
    dsWrite(local, data, offset),
    globalLoad(to, global, offset % 16),
    globalStore(global, data, offset % 16),
  );
}

/** Registers that are written again, in parts and under changing masks. */
function parts(random: Random) {
  const lines = some(random, (at) => {
    const [a, b, c] = [pick(random, ...DATA), pick(random, ...DATA), pick(random, ...DATA)];
    const [first, second] = pick(random, ['sub0', 'sub1'], ['sub1', 'sub0']);
    const tuple = `%${pick(random, 7, 10 + at)}`;
    const fill = (to: string) => pick(random, xor(to, b, c), dsRead(to, '%0', 4 * random(4)));
    const whole = [
      fill(`undef ${tuple}.${first}:vreg_64_align2`),
      ...(random(2) ? [access(random, `${a}:vgpr_32`, b)] : []),
      fill(`${tuple}.${second}:vreg_64_align2`),
      `GLOBAL_STORE_DWORDX2 %3, ${tuple}, ${8 * at}, 0, implicit $exec :: (store (s64), addrspace 1)`,
    ];
    const plain = access(random, `${a}:vgpr_32`, b);
    return pick<string | string[]>(
      random,
      whole,
      whole,
      plain,
      plain,
      plain,
      xor(`${a}:vgpr_32`, b, c),
      `${a}:vgpr_32 = COPY ${b}`,
      NARROW_EXEC,
    );
  });
  return program([...PROLOGUE, ...lines, end(DATA)]);
}

function ssa(random: Random) {
  const defined = [...DATA];
  const lines = some(random, (at) => {
    const [to, a, b] = [`%${10 + at}:vgpr_32`, defined.at(-1)!, pick(random, ...defined)];
    const line = pick(
      random,
      access(random, to, a),
      access(random, to, b),
      xor(to, a, b),
      xor(to, a, b),
      `${to} = COPY ${a}`,
      NARROW_EXEC,
    );
    if (line.startsWith(to)) defined.push(`%${10 + at}`);
    return line;
  });
  return program([...PROLOGUE, ...lines, end(defined)]);
}

/** DMA loads, the author's counted waits, and barriers. */
function waits(random: Random) {
  const wait = () => pick(random, waitcnt(random(3), 15), waitcnt(63, random(3)), waitcnt(0, 0));
  const lines = some(random, (at) => {
    const dma = `GLOBAL_LOAD_LDS_DWORD %2, ${4 * at}, 0, implicit $m0, implicit $exec :: (load (s32), addrspace 1), (store (s32), addrspace 3)`;
    const plain = access(random, `%${10 + at}:vgpr_32`, pick(random, ...DATA));
    const hint = pick(random, 'SCHED_BARRIER 0', 'S_SETPRIO 1');
    return pick<string | string[]>(
      random,
      dma,
      [`$m0 = S_MOV_B32 ${256 * at}`, dma],
      plain,
      plain,
      plain,
      wait(),
      [wait(), 'S_BARRIER'],
      hint,
    );
  });
  const loaded = lines.flatMap((line) => /^%\d+/.exec(line) ?? []);
  return program([...PROLOGUE, '$m0 = S_MOV_B32 0', ...lines, wait(), 'S_BARRIER', end(loaded)]);
}

/** Each access has a base register of its own, so that only the IR tells them apart. */
function pointers(random: Random) {
  const ir = [
    '%i0 = and i32 %n, 12',
    '%i1 = add i32 %n, 4',
    '%i2 = shl i32 %i1, 1',
    '%i3 = xor i32 %i0, 8',
    '%i4 = or i32 %m, 4',
  ];
  const bases: string[] = [];
  const lines = some(random, (at) => {
    const from = pick(random, '@a', '@a', '@b', at > 0 ? `%p${random(at)}` : '@a');
    const index = pick(random, `%i${random(5)}`, '%n', '%m', '0', '1', '4', '8');
    ir.push(`%p${at} = getelementptr ${pick(random, 'i8', 'i32')}, ptr addrspace(3) ${from}, i32 ${index}`);
    bases.push(xor(`%${30 + at}:vgpr_32`, String(at), '%0'));
    const [base, pointer] = [`%${30 + at}`, `%ir.p${at}`];
    return pick(
      random,
      dsWrite(base, pick(random, ...DATA), 0, pointer),
      dsRead(`%${10 + at}:vgpr_32`, base, 0, pointer),
    );
  });
  const globals = ['a', 'b'].map((name) => `@${name} = addrspace(3) global [1024 x i8] poison`);
  const module = [
    ...globals,
    'define void @example(i32 %n, i32 %m) {',
    ...ir.map((line) => `  ${line}`),
    '  ret void',
    '}',
  ];
  const loaded = lines.flatMap((line) => /^%\d+/.exec(line) ?? []);
  return program([...PROLOGUE, ...bases, ...lines, end(loaded)], { ir: module.join('\n') });
}

const VGPRS = ['$vgpr0', '$vgpr1', '$vgpr4', '$vgpr5'];
const physicalXor = (random: Random) => xor(pick(random, ...VGPRS), pick(random, ...VGPRS), pick(random, ...VGPRS));

/** Finished code: every load is awaited, and the last read of a value kills it. */
function finished(random: Random) {
  const lines = some(random, (at) => {
    const [a, b] = [pick(random, ...VGPRS), pick(random, ...VGPRS)];
    const load = pick(
      random,
      [dsRead('$vgpr8', a, 4 * at), waitcnt(63, 0)],
      [globalLoad('$vgpr8', '$vgpr2_vgpr3', 4 * at), waitcnt(0, 15)],
    );
    const use = [load[0]!, physicalXor(random), load[1]!, xor(a, '$vgpr8', a), xor(b, 'killed $vgpr8', b)];
    const select = ['S_CMP_EQ_U32 $sgpr4, 1, implicit-def $scc', '$sgpr5 = S_CSELECT_B32 $sgpr5, 7, implicit $scc'];
    return pick<string | string[]>(random, use, use, physicalXor(random), select, NARROW_EXEC, [
      dsWrite(a, b, 0),
      waitcnt(63, 0),
      'S_BARRIER',
    ]);
  });
  return program([waitcnt(0, 0), ...lines, end([...VGPRS, '$sgpr5'])]);
}

/** State that no operand names. */
function hiddenState(random: Random) {
  const hasMsb = random(3) === 0;
  const lines = some(random, () => {
    const high = [
      'S_SET_VGPR_MSB 64, implicit-def $mode',
      valu('$vgpr256', '$vgpr1'),
      'S_SET_VGPR_MSB 16384, implicit-def $mode',
    ];
    const indexed = [
      'S_SET_GPR_IDX_ON $sgpr4, 1, implicit-def $m0, implicit-def $mode, implicit undef $m0, implicit $mode',
      '$vgpr4 = V_MOV_B32_indirect_read undef $vgpr0, implicit $exec, implicit $m0, implicit $vgpr0_vgpr1',
      'S_SET_GPR_IDX_OFF implicit-def $mode, implicit $mode',
    ];
    const call = [
      '$sgpr40_sgpr41 = S_GETPC_B64',
      '$sgpr40 = S_ADD_U32 $sgpr40, target-flags(amdgpu-rel32-lo) @example + 4, implicit-def $scc',
      '$sgpr41 = S_ADDC_U32 $sgpr41, target-flags(amdgpu-rel32-hi) @example + 12, implicit-def $scc, implicit $scc',
      `$sgpr30_sgpr31 = SI_CALL $sgpr40_sgpr41, @example, csr_amdgpu, implicit $vgpr0${[...VGPRS, '$sgpr4'].map((name) => `, implicit-def ${name}`).join('')}`,
      'INLINEASM &"", 0, implicit-def $vgpr9',
      xor('$vgpr40', '$vgpr9', '$vgpr0'),
    ];
    const asm = `INLINEASM &"ds_write_b32 v0, v1", ${pick(random, 1, 17)}, implicit $vgpr0, implicit $vgpr1`;
    const [plain, store] = [physicalXor(random), dsWrite('$vgpr0', '$vgpr1', 0)];
    return pick<string | string[]>(random, plain, plain, store, hasMsb ? high : indexed, hasMsb ? high : call, asm);
  });
  return program([...lines, end(VGPRS)], {
    mcpu: hasMsb ? 'gfx1250' : 'gfx900',
    ir: 'define void @example() {\n  ret void\n}',
  });
}

function exports(random: Random) {
  const targets = [12, 13, 32, 33];
  const lines = some(random, () =>
    pick(
      random,
      exp(pick(random, ...targets), pick(random, ...VGPRS)),
      exp(pick(random, ...targets), '$vgpr2'),
      physicalXor(random),
      random(3) ? valu('$vgpr7') : NARROW_EXEC,
    ),
  );
  return program([...lines, end([])], { mcpu: 'gfx900' });
}

export const PROGRAMS = { parts, ssa, waits, pointers, finished, hiddenState, exports };
