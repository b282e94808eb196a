// Finds out what an immediate operand encodes, and spells it as the assembler does.
import type { ImmediateKind } from '@amdgpu-mir/shared';
import { DEPCTR_FIELDS } from '../depctr.ts';
import { formatExportTarget } from '../export-targets.ts';
import { isGetreg, isSendmsg, isSetreg } from '../opcode-lists.ts';
import type { Opcode } from '../opcode.ts';
import { OMODS, SDWA_DWORD, SDWA_SELECTORS, SDWA_UNUSED } from '../si-defines.ts';
import type { Target } from '../target.ts';
import { counterName, COUNTERS, isCounterWait } from '../waitcnt.ts';
import { formatCachePolicy } from './cache-policy.ts';
import { formatDelayAlu, valueOfDelayMnemonic } from './delay-alu.ts';
import { formatDpp8, formatDppControl } from './dpp.ts';
import { formatFloatOperand } from './float.ts';
import { formatHwreg, hwregNames, parseHwreg } from './hwreg.ts';
import { formatSourceModifiers } from './modifiers.ts';
import { hex } from './named-numbers.ts';
import { formatSendmsg } from './sendmsg.ts';
import { formatDepctr, formatWait, parseDepctr, parseWait } from './waits.ts';

export interface Decoded {
  readonly kind: ImmediateKind;
  readonly text: string;
  /** The value that changes nothing, which is not worth pointing out. */
  readonly isDefault: boolean;
}

interface Codec {
  readonly kind: ImmediateKind;
  /** Empty or undefined when there is nothing to say. */
  format(value: number, target: Target, opcode: Opcode): string | undefined;
  parse?(text: string, target: Target, opcode: Opcode): number | undefined;
  readonly defaultValue?: number;
}

/** Kinds whose meaning differs between GPUs, so that nothing can be said when none is known. */
export const GPU_SPECIFIC_KINDS: ReadonlySet<ImmediateKind> = new Set([
  'waitcnt',
  'depctr',
  'hwreg',
  'sendmsg',
  'cachePolicy',
]);

/** `value` may be a mnemonic such as `.id0_VALU_DEP_1`. Fences and inline assembly need more than their operand. */
export function decodeImmediate(
  target: Target,
  opcode: Opcode,
  position: number,
  value: number | bigint | string,
): Decoded | undefined {
  const codec = codecOf(opcode, position);
  const [kind, text] = [codec?.kind ?? 'float', spell(codec, target, opcode, position, value)];
  return text ? { kind, text, isDefault: value === codec?.defaultValue } : undefined;
}

/** The way back, for waits and hwreg: `lgkmcnt(0)` gives 49279 on gfx942. Undefined when the text does not fit. */
export function encodeImmediate(target: Target, opcode: Opcode, position: number, text: string): number | undefined {
  return codecOf(opcode, position)?.parse?.(text, target, opcode);
}

/** The simplest texts that `encodeImmediate` takes, each for some opcode. */
export function readableValues(target: Target): string[] {
  const counters = new Set([...COUNTERS.map((counter) => counterName(target, counter)), ...Object.keys(DEPCTR_FIELDS)]);
  return [...Array.from(counters, (name) => `${name}(0)`), ...hwregNames(target)];
}

function spell(
  codec: Codec | undefined,
  target: Target,
  opcode: Opcode,
  position: number,
  value: number | bigint | string,
): string | undefined {
  if (typeof value === 'number' && codec) return codec.format(value, target, opcode);
  if (typeof value !== 'string') return formatFloatOperand(opcode.operands[position]?.type ?? '', BigInt(value));
  if (codec === WAIT) return formatWait(target, opcode, value);
  const delay = codec === DELAY_ALU ? valueOfDelayMnemonic(value) : undefined;
  return delay === undefined ? undefined : formatDelayAlu(delay);
}

function codecOf(opcode: Opcode, position: number): Codec | undefined {
  const name = opcode.operands[position]?.name ?? '';
  if (name !== 'simm16' && !(name === 'src0' && opcode.isSOP1)) return BY_OPERAND.get(name);
  // The tables give all of these the same plain type.
  if (isCounterWait(opcode)) return WAIT;
  if (isGetreg(opcode) || isSetreg(opcode)) return HWREG;
  if (isSendmsg(opcode)) return SENDMSG;
  return opcode.name === 'S_DELAY_ALU' ? DELAY_ALU : opcode.name === 'S_WAITCNT_DEPCTR' ? DEPCTR : undefined;
}

const WAIT: Codec = {
  kind: 'waitcnt',
  format: (value, target, opcode) => formatWait(target, opcode, value),
  parse: (text, target, opcode) => parseWait(target, opcode, text),
};
const DEPCTR: Codec = {
  kind: 'depctr',
  format: (value, target) => formatDepctr(target, value),
  parse: (text, target) => parseDepctr(target, text),
};
const HWREG: Codec = {
  kind: 'hwreg',
  format: (value, target) => formatHwreg(target, value),
  parse: (text, target) => parseHwreg(target, text),
};
const SENDMSG: Codec = { kind: 'sendmsg', format: (value, target) => formatSendmsg(target, value) };
const DELAY_ALU: Codec = { kind: 'delayAlu', format: formatDelayAlu };

const sdwa = (operand: string, names: readonly string[], defaultValue: number): [string, Codec] => [
  operand,
  { kind: 'sdwa', format: (value) => names[value] && `${operand}:${names[value]}`, defaultValue },
];
const dppMask = (operand: string): [string, Codec] => [
  operand,
  { kind: 'dpp', format: (value) => `${operand}:${hex(value & 15)}`, defaultValue: 15 },
];
const sourceModifiers = (source: string): [string, Codec] => [
  `${source}_modifiers`,
  { kind: 'modifiers', format: (value, _, opcode) => formatSourceModifiers(opcode, source, value) },
];

const BY_OPERAND = new Map<string, Codec>([
  ['cpol', { kind: 'cachePolicy', format: (value, target, opcode) => formatCachePolicy(target, opcode, value) }],
  ['tgt', { kind: 'exportTarget', format: (value, target) => formatExportTarget(target, value) }],
  ['dpp_ctrl', { kind: 'dpp', format: (value, target) => formatDppControl(target, value) }],
  ['dpp8', { kind: 'dpp', format: formatDpp8 }],
  dppMask('row_mask'),
  dppMask('bank_mask'),
  ['bound_ctrl', { kind: 'dpp', format: (value) => (value ? 'bound_ctrl:1' : undefined) }],
  sdwa('dst_sel', SDWA_SELECTORS, SDWA_DWORD),
  sdwa('src0_sel', SDWA_SELECTORS, SDWA_DWORD),
  sdwa('src1_sel', SDWA_SELECTORS, SDWA_DWORD),
  sdwa('dst_unused', SDWA_UNUSED, 0),
  sourceModifiers('src0'),
  sourceModifiers('src1'),
  sourceModifiers('src2'),
  ['clamp', { kind: 'modifiers', format: (value) => (value ? 'clamp' : undefined) }],
  ['omod', { kind: 'modifiers', format: (value) => (value ? OMODS[value] : undefined) }],
]);
