// A small kernel's log, in llc's layout.
export const LOAD =
  '$vgpr2 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 0, 0, implicit $exec :: (load (s32) from %ir.p, addrspace 1)';
export const WAIT = 'S_WAITCNT 3952';
export const STORE = 'DS_WRITE_B32_gfx9 $vgpr3, $vgpr2, 0, 0, implicit $exec :: (store (s32), addrspace 3)';
export const MOVE = '$vgpr4 = V_MOV_B32_e32 1, implicit $exec';
export const BARRIER = 'S_BARRIER';
export const COMMAND = '$ llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942 -print-after-all k.ll\n';

export const irDump = (pass: string, ...body: string[]) =>
  `*** IR Dump After A Pass (${pass}) ***\ndefine amdgpu_kernel void @k(ptr addrspace(1) %p) {\n${[...body, 'ret void'].map((line) => `  ${line}\n`).join('')}}\n`;

export const dump = (pass: string, body: string[], when = 'After', name = 'k') =>
  [
    `# *** IR Dump ${when} A Pass (${pass}) ***:`,
    `# Machine code for function ${name}: NoPHIs, TracksLiveness, NoVRegs`,
    '',
    'bb.0 (%ir-block.0):',
    ...['liveins: $vgpr0_vgpr1, $vgpr3', ...body, 'S_ENDPGM 0'].map((line) => `  ${line}`),
    '',
    `# End machine code for function ${name}.`,
    '\n',
  ].join('\n');

export const log = (passes: Record<string, string[]>, when = 'After') =>
  COMMAND +
  Object.entries(passes)
    .map(([pass, body]) => dump(pass, body, when))
    .join('');

/** Counts from 0: the first line with this text below the pass's banner. */
export function lineIn(text: string, pass: string, wanted = pass) {
  const lines = text.split('\n');
  const banner = lines.findIndex((line) => line.includes(`(${pass})`));
  return lines.findIndex((line, at) => at >= banner && line.includes(wanted));
}
