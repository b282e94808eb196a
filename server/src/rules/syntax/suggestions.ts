// What an unknown opcode, register or class may have been meant to be.
import { getOrCreate } from '../../support/get-or-create.ts';
import { groupBy } from '../../support/group-by.ts';
import type { Isa } from '../../target/isa.ts';
import type { Target } from '../../target/target.ts';
import { nearestNames } from '../nearest.ts';
import { plainClassNames } from '../../target/register-classes.ts';

const ENCODINGS = ['_e32', '_e64', '_fake16_e32', '_fake16_e64', '_t16_e32', '_t16_e64'];
const MOST_REMEMBERED = 1000;
const familiesByIsa = new WeakMap<Isa, ReadonlyMap<string, readonly string[]>>();
const opcodesByTarget = new WeakMap<Target, Map<string, string[]>>();

/** Those that the GPU has and that take `operandCount` explicit operands, if any do. */
export function opcodeSuggestions(word: string, operandCount: number, target: Target): string[] {
  let known = opcodesByTarget.get(target);
  if (!known || known.size > MOST_REMEMBERED) opcodesByTarget.set(target, (known = new Map()));
  if (!known.has(word)) known.set(word, searchOpcodes(word, target.isa));
  const penalty = (name: string): number => {
    const opcode = target.isa.opcode(name)!;
    return 2 * Number(!target.supports(opcode)) + Number(opcode.operands.length !== operandCount);
  };
  const ranked = known.get(word)!.toSorted((a, b) => penalty(a) - penalty(b));
  return ranked.filter((name) => penalty(name) === penalty(ranked[0]!)).slice(0, 3);
}

function searchOpcodes(word: string, isa: Isa): string[] {
  const base = word.toUpperCase().replace(/_E(?:32|64)$/, '');
  const spelled = [word.toUpperCase().replace(/_(?:E32|E64|DPP|SDWA)$/, (suffix) => suffix.toLowerCase()), base];
  const exact = [...new Set([...spelled, ...ENCODINGS.map((suffix) => base + suffix)])].filter((name) =>
    isa.opcode(name),
  );
  if (exact.length > 0) return exact;
  const families = getOrCreate(familiesByIsa, isa, () => groupBy(isa.opcodeNames(), familyOf));
  return nearestNames(word, families.get(familyOf(base)) ?? []);
}

/** Dual-issue and image opcodes are most of the table, and close only to their own kind. */
function familyOf(name: string): string {
  return name.startsWith('IMAGE') ? 'IMAGE' : name.startsWith('V_DUAL') ? 'V_DUAL' : '';
}

const FAMILIES: Record<string, string> = { v: 'vgpr', s: 'sgpr', a: 'agpr', t: 'ttmp' };

/** Both `name` and the results are without the `$`. */
export function registerSuggestions(name: string, isa: Isa): string[] {
  const lower = name.toLowerCase();
  const numbers = Array.from(lower.matchAll(/\d+/g), Number);
  const family = FAMILIES[lower.charAt(0)];
  if (isa.register(lower)) return [lower];
  if (!family || numbers.length === 0 || /^(?:vcc|src|sgpr_null)/.test(lower))
    return nearestNames(lower, isa.specialRegisterNames());
  const first = numbers[0]!;
  const count = Math.max(numbers.length, numbers.length === 2 ? numbers[1]! - first + 1 : 0);
  const tupleAt = (start: number): string =>
    Array.from({ length: Math.min(count, 33) }, (_, at) => `${family}${start + at}`).join('_');
  const candidates = [0, -1, 1, -2, 2, -3, 3]
    .map((shift) => tupleAt(first + shift))
    .filter((tuple) => isa.register(tuple));
  return candidates.slice(0, candidates[0] === tupleAt(first) ? 1 : 2);
}

/** Why there is no such register, where its name shows it. */
export function reasonForNoRegister(name: string): string {
  const parts = name.split('_');
  const numbers = parts.map((part) => Number(/^(?:sgpr|ttmp)(\d+)$/.exec(part)?.[1]));
  const multiple = parts.length === 2 ? 2 : 4;
  const isMisaligned = numbers.every((number, at) => number === numbers[0]! + at) && numbers[0]! % multiple !== 0;
  return parts.length > 1 && isMisaligned
    ? `: a tuple of ${parts.length} SGPRs starts on a multiple of ${multiple}`
    : '';
}

export function isClassOrBank(name: string, isa: Isa): boolean {
  return name === '_' || isa.registerClass(name) !== undefined || isa.registerBanks.includes(name);
}

export function classSuggestions(name: string, isa: Isa): string[] {
  const allocatable = plainClassNames(isa).filter((each) => isa.registerClass(each)!.isAllocatable);
  // One register is a `vgpr_32`, but two are a `vreg_64`.
  const alternative = name
    .toLowerCase()
    .replace(/^([va])(gpr|reg)/, (_, file: string, stem) => file + (stem === 'gpr' ? 'reg' : 'gpr'));
  return allocatable.includes(alternative) ? [alternative] : nearestNames(name, [...allocatable, ...isa.registerBanks]);
}
