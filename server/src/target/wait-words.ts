// The immediate of a wait as AMDGPUMIRFormatter spells it: `.Vmcnt_1_Lgkmcnt_0`, `.VaVdst_0`, `.AllOff`.
import { decodeDepctrField, depctrNoWait, type DepctrField } from './depctr.ts';
import type { Opcode } from './opcode.ts';
import type { Target } from './target.ts';
import { counterLimit, decodeWait, type Counter } from './waitcnt.ts';

interface Field {
  readonly word: string;
  readonly count: number;
  readonly limit: number;
}

const WAITCNT_WORDS = { load: 'Vmcnt', exp: 'Expcnt', ds: 'Lgkmcnt' };
const LOADCNT_DSCNT_WORDS = { load: 'Loadcnt', ds: 'Dscnt' };
const DEPCTR_WORDS: Record<DepctrField, string> = {
  va_vdst: 'VaVdst',
  va_sdst: 'VaSdst',
  va_ssrc: 'VaSsrc',
  hold_cnt: 'HoldCnt',
  vm_vsrc: 'VmVsrc',
  va_vcc: 'VaVcc',
  sa_sdst: 'SaSdst',
};

/** Undefined for an opcode whose immediate is always a number. */
export function waitInWords(target: Target, opcode: Opcode, value: number): string | undefined {
  const awaited = fieldsOf(target, opcode, value)?.filter(({ count, limit }) => count < limit);
  return awaited && `.${awaited.map(({ word, count }) => `${word}_${count}`).join('_') || 'AllOff'}`;
}

/** Why llc cannot read the words of a wait, if it cannot, and a word that it can. */
export function problemInWords(target: Target, opcode: Opcode, words: string): [string, string] | undefined {
  const fields = fieldsOf(target, opcode, 0);
  if (!fields || words === '.AllOff') return undefined;
  const parts = words.slice(1).split('_');
  for (let at = 0; at < parts.length; at += 2) {
    const [word, count = ''] = [parts[at]!, parts[at + 1]];
    const field = fields.find((each) => each.word === word);
    // The limits and HoldCnt depend on the GPU.
    if (!target.spec.mcpu && (field || word === DEPCTR_WORDS.hold_cnt) && /^\d+$/.test(count)) continue;
    if (!field) return [`${opcode.name} has no counter ${word}`, fields.map((each) => each.word).join(' or ')];
    if (!/^\d+$/.test(count) || Number(count) >= field.limit)
      return [`${word} takes a count below ${field.limit}`, `${word}_0`];
  }
  return undefined;
}

function fieldsOf(target: Target, opcode: Opcode, value: number): Field[] | undefined {
  if (opcode.name === 'S_WAITCNT_DEPCTR') {
    return (Object.entries(DEPCTR_WORDS) as [DepctrField, string][]).flatMap(([field, word]) => {
      const limit = decodeDepctrField(depctrNoWait(target), field);
      return limit === 0 ? [] : [{ word, count: decodeDepctrField(value, field), limit }];
    });
  }
  const isCombined = (opcode.nonSoft ?? opcode.name) === 'S_WAITCNT';
  if (!isCombined && opcode.name !== 'S_WAIT_LOADCNT_DSCNT') return undefined;
  const counts = decodeWait(target, opcode, value);
  const words = Object.entries(isCombined ? WAITCNT_WORDS : LOADCNT_DSCNT_WORDS) as [Counter, string][];
  return words.map(([counter, word]) => ({ word, count: counts[counter]!, limit: counterLimit(target, counter) }));
}
