// Counter waits and S_WAITCNT_DEPCTR, to and from the assembler's `name(count)` words.
import {
  decodeDepctrField,
  DEPCTR_FIELDS,
  depctrMask,
  depctrNoWait,
  encodeDepctrField,
  type DepctrField,
} from '../depctr.ts';
import type { Opcode } from '../opcode.ts';
import type { Target } from '../target.ts';
import {
  counterLimit,
  counterName,
  COUNTERS,
  decodeWait,
  describeCounts,
  encodeWait,
  type Waitcnt,
} from '../waitcnt.ts';

const NO_WAIT = 'no wait';

/** In the assembler's order. */
const DEPCTR_ORDER = ['hold_cnt', 'sa_sdst', 'va_vdst', 'va_sdst', 'va_ssrc', 'va_vcc', 'vm_vsrc'] as const;

export function formatWait(target: Target, opcode: Opcode, value: number | string): string {
  return describeCounts(target, decodeWait(target, opcode, value)) || NO_WAIT;
}

/** Undefined when a counter is not one of the opcode's, or a count does not fit. */
export function parseWait(target: Target, opcode: Opcode, text: string): number | undefined {
  const words = readCounts(text);
  if (!words) return undefined;
  const own = decodeWait(target, opcode, 0);
  const counts: Waitcnt = {};
  for (const [name, count] of words) {
    const counter = COUNTERS.find((each) => each in own && counterName(target, each) === name);
    if (!counter || count > counterLimit(target, counter)) return undefined;
    counts[counter] = count;
  }
  return encodeWait(target, opcode.nonSoft ?? opcode.name, counts);
}

/** Unused bits are ignored, as the GPU ignores them. */
export function formatDepctr(target: Target, value: number): string {
  const words = depctrFieldsOf(target)
    .filter((field) => (value & depctrMask(field)) !== depctrMask(field))
    .map((field) => `depctr_${field}(${decodeDepctrField(value, field)})`);
  return words.join(' ') || NO_WAIT;
}

/** The prefix `depctr_` may be left out. */
export function parseDepctr(target: Target, text: string): number | undefined {
  const words = readCounts(text);
  if (!words) return undefined;
  let value = depctrNoWait(target);
  for (const [name, count] of words) {
    const field = depctrFieldsOf(target).find((each) => name === each || name === `depctr_${each}`);
    if (!field || count >= 1 << DEPCTR_FIELDS[field].width) return undefined;
    value = encodeDepctrField(value, field, count);
  }
  return value;
}

function depctrFieldsOf(target: Target): DepctrField[] {
  return DEPCTR_ORDER.filter((field) => (depctrNoWait(target) & depctrMask(field)) !== 0);
}

/** Words may be parted by spaces, commas or `&`. Undefined for anything else, and for a name given twice. */
function readCounts(text: string): Map<string, number> | undefined {
  const word = /[\s,&]*(\w+)\s*\(\s*(\d+)\s*\)\s*/gy;
  const found = [...text.toLowerCase().matchAll(word)];
  const counts = new Map(found.map(([, name, count]) => [name!, Number(count)]));
  const isWhole = found.length > 0 && found.map(([whole]) => whole).join('').length === text.length;
  return isWhole && counts.size === found.length ? counts : undefined;
}
