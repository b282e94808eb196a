import { copiesFromLds } from '../name-patterns.ts';
import type { Opcode } from '../opcode.ts';
import { CPol } from '../si-defines.ts';
import type { Target } from '../target.ts';
import { hex, isGfx1250, isGfx940, namesOfBits } from './named-numbers.ts';

const SCOPES = ['', 'scope:SCOPE_SE', 'scope:SCOPE_DEV', 'scope:SCOPE_SYS'];
const [DEVICE, SYSTEM] = [2, 3];

/** The `cpol` operand. Empty for the default policy. */
export function formatCachePolicy(target: Target, opcode: Opcode, value: number): string {
  if (target.generation >= 12) return hintAndScope(target, opcode, value);
  const isRenamed = isGfx940(target);
  return namesOfBits(value, [
    isRenamed && !opcode.isSMEM ? 'sc0' : 'glc',
    isRenamed ? 'nt' : 'slc',
    target.generation >= 10 && 'dlc',
    false,
    target.has('gfx90a-insts') && (isRenamed ? 'sc1' : 'scc'),
  ]).join(' ');
}

function hintAndScope(target: Target, opcode: Opcode, value: number): string {
  const [hint, scope] = [value & CPol.th, (value & CPol.scope) >> 3];
  const isAtomic = opcode.isAtomicRet || opcode.isAtomicNoRet;
  const name = isAtomic ? atomicHint(hint, scope) : accessHint(opcode, hint, scope);
  const has = (bit: number): boolean => isGfx1250(target) && (value & bit) !== 0;
  const words = [
    has(CPol.scaleOffset) && 'scale_offset',
    hint > 0 && `th:${name ?? hex(hint)}`,
    SCOPES[scope],
    has(CPol.nv) && 'nv',
  ];
  return words.filter(Boolean).join(' ');
}

function atomicHint(hint: number, scope: number): string {
  if (hint < 4) return `TH_ATOMIC_${['RT', 'RETURN', 'NT', 'NT_RETURN'][hint]}`;
  return scope >= DEVICE ? `TH_ATOMIC_CASCADE_${hint & 2 ? 'NT' : 'RT'}` : `TH_ATOMIC_${hex(hint)}`;
}

function accessHint(opcode: Opcode, hint: number, scope: number): string | undefined {
  // A load into LDS also stores; only the asynchronous copies out of LDS load too and still count as stores.
  const isStore = opcode.mayStore && (!opcode.mayLoad || copiesFromLds(opcode));
  const third = scope === SYSTEM ? 'BYPASS' : isStore ? 'WB' : 'LU';
  const name = ['RT', 'NT', 'HT', third, 'NT_RT', 'RT_NT', 'NT_HT', isStore && 'NT_WB'][hint];
  return name ? `TH_${isStore ? 'STORE' : 'LOAD'}_${name}` : undefined;
}
