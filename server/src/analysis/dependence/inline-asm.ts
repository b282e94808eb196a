// What the text of inline assembly does that its operands do not say.
import { inlineAsmStatements } from '../../mir/inline-asm.ts';
import type { ParsedInstr } from '../../mir/parsed-instr.ts';
import type { Isa } from '../../target/isa.ts';
import type { Register } from '../../target/register.ts';

export interface AsmFacts {
  /** Each may be read or written. */
  readonly named: readonly Register[];
  readonly reads: readonly Register[];
  /** It accesses memory, waits, or meets other waves, whatever its flags say. */
  readonly hasSideEffects: boolean;
  /** It changes how the instructions after it run. */
  readonly setsMode: boolean;
}

const REGISTER = /(?<![\w$.])(?:([vsa])(?:(\d+)|\[(\d+)(?::(\d+))?\])|(m0|(?:vcc|exec)(?:_lo|_hi)?))(?!\w)/g;
const FILES = { v: 'vgpr', s: 'sgpr', a: 'agpr' } as const;
const WIDEST_TUPLE = 32;
const SIDE_EFFECT =
  /^(?:ds|t?buffer|global|flat|scratch|image|tensor|cluster)_|^s_(?:(?:buffer_)?(?:load|store|atomic)|wait|barrier|sendmsg)/m;
const SETS_MODE = /^s_(?:setreg|set_gpr_idx|set_vgpr_msb|setvskip|denorm_mode|round_mode)|movrel/m;
const WRITES_EXEC = /^v_cmpx|^s_\w+_(?:save|wr)exec/m;
const READS_M0 = /(?:\b|_)lds(?:\b|_)|\bgds\b|^s_sendmsg|addtid/m;

/** In lower case, without labels. */
export function statementsOf(operation: ParsedInstr): string[] {
  return inlineAsmStatements(operation).map((line) => line.toLowerCase().replace(/^\S+:\s+/, ''));
}

export function asmFactsOf(operation: ParsedInstr, isa: Isa): AsmFacts {
  const text = statementsOf(operation).join('\n');
  const { exec, m0, mode } = isa.special;
  const names = [...text.matchAll(REGISTER)].flatMap(([, file, single, first = single, last = first, special]) => {
    if (special) return [special];
    const length = Math.min(Number(last) - Number(first) + 1, WIDEST_TUPLE);
    return Array.from({ length }, (_, at) => `${FILES[file as keyof typeof FILES]}${Number(first) + at}`);
  });
  if (WRITES_EXEC.test(text)) names.push('exec');
  return {
    named: [...new Set(names)].flatMap((name) => isa.register(name) ?? []),
    reads: [...(/^(?!s_)\w/m.test(text) ? [exec, mode] : []), ...(READS_M0.test(text) ? [m0] : [])],
    hasSideEffects: SIDE_EFFECT.test(text),
    setsMode: SETS_MODE.test(text),
  };
}
