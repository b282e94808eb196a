// Registers as the assembler names them.
import { memoize } from '../../support/memoize.ts';
import type { Isa } from '../../target/isa.ts';
import type { Register } from '../../target/register.ts';
import type { Span } from '../../text/source.ts';
import { readAbsolute, type SymbolLookup } from './expression.ts';
import { AsmError, type Scanner } from './scanner.ts';

const NUMBERED = /^(v|s|a|acc|ttmp)(?:(\d+)(\.[lh])?)?$/;
const FAMILIES: Readonly<Record<string, string>> = { v: 'vgpr', s: 'sgpr', a: 'agpr', acc: 'agpr', ttmp: 'ttmp' };
const SPECIAL = /^(?:(?:vcc|exec|xnack_mask|tba|tma)(?:_lo|_hi)?|m0)$/;
const SOURCE = /^(?:src_)?((?:shared|private)_(?:base|limit)|pops_exiting_wave_id|scc|vccz|execz)$/;
/** An encoding has 8 bits for a VGPR; S_SET_VGPR_MSB gives the rest. */
export const ENCODABLE_VGPRS = 256;

export class RegisterNames {
  /** The registers that a name in lower case can mean. `null` and the apertures have one for each width. */
  readonly named: (name: string) => readonly Register[] | undefined;
  private readonly isa: Isa;

  constructor(isa: Isa) {
    this.isa = isa;
    this.named = memoize((name) => {
      const registers = mirNamesOf(name).flatMap((each) => isa.register(each) ?? []);
      return registers.length > 0 ? registers : undefined;
    });
  }

  /** The scanner stands behind `name`, which began at `start`. Undefined if it starts no register. */
  read(name: string, start: number, scanner: Scanner, symbols: SymbolLookup): readonly Register[] | undefined {
    if (scanner.next !== '[' || !Object.hasOwn(FAMILIES, name)) {
      const registers = this.named(name);
      if (!registers && /^(?:[vsa]|ttmp)\d+$/.test(name)) throw outOfRange(scanner.spanFrom(start));
      return registers;
    }
    scanner.advance(1);
    const first = readAbsolute(scanner, symbols);
    const last = scanner.take(':') ? readAbsolute(scanner, symbols) : first;
    scanner.expect(']');
    const half = first === last ? (scanner.match(/\.[lh]\b/y) ?? '') : '';
    const span = scanner.spanFrom(start);
    const single = this.named(`${name}${first}${half}`);
    if (!single) throw outOfRange(span);
    if (first === last) return single;
    if (last < first) throw new AsmError(`This range runs from ${first} down to ${last}`, span);
    const [{ firstUnit, file }] = single as [Register];
    const tuple = this.isa.registerAt(firstUnit, firstUnit + 2 * (last - first + 1));
    if (tuple?.family === FAMILIES[name]) return [tuple!];
    const alignment = file === 'scalar' ? Math.min(4, 2 ** Math.ceil(Math.log2(last - first + 1))) : 1;
    if (first % alignment !== 0)
      throw new AsmError(`${name}[${first}:${last}] must start at a multiple of ${alignment}`, span);
    throw new AsmError(`There is no register ${name}[${first}:${last}]`, span);
  }

  /** `[s0, s1]` is `s[0:1]`. */
  joined(parts: readonly (Register | undefined)[]): Register | undefined {
    const isRun = parts.every((part, at) => part && (at === 0 || part.firstUnit === parts[at - 1]!.endUnit));
    return isRun && parts.length > 0 ? this.isa.registerAt(parts[0]!.firstUnit, parts.at(-1)!.endUnit) : undefined;
  }
}

function outOfRange(span: Span): AsmError {
  return new AsmError('The register index is out of range', span);
}

function mirNamesOf(name: string): string[] {
  const [, family, index, half] = NUMBERED.exec(name) ?? [];
  if (index !== undefined && Number(index) < ENCODABLE_VGPRS)
    return [`${FAMILIES[family!]}${Number(index)}${half ? (half === '.l' ? '_lo16' : '_hi16') : ''}`];
  if (SPECIAL.test(name) || /^src_flat_scratch_base_(?:lo|hi)$/.test(name))
    return [name, name.replace(/(?<=^src_.*)_lo$/, '')];
  if (/^flat_scratch(?:_lo|_hi)?$/.test(name)) return [name.replace('scratch', 'scr')];
  if (name === 'null') return ['', '64', '128', '256'].map((bits) => `sgpr_null${bits}`);
  if (name === 'lds_direct' || name === 'src_lds_direct') return ['lds_direct'];
  const source = SOURCE.exec(name)?.[1];
  return source ? [`src_${source}`, `src_${source}_lo`] : [];
}

/** As llc prints it. A VGPR above 255 is its low 8 bits, with the whole number in a comment. */
export function printRegister({ name, shortName, family, index }: Register): string {
  if (family === 'vgpr' && index >= ENCODABLE_VGPRS) {
    const base = index - (index % ENCODABLE_VGPRS);
    return `${shortName.replace(/\d+/g, (number) => String(Number(number) - base))} /*${shortName}*/`;
  }
  if (name.startsWith('sgpr_null')) return 'null';
  if (name === 'lds_direct') return 'src_lds_direct';
  if (name === 'src_flat_scratch_base') return `${name}_lo`;
  return shortName.replace(/^flat_scr/, 'flat_scratch').replace(/(?<=^src_(?:shared|private)\w+)_lo$/, '');
}
