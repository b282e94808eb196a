// The `format` operand of tbuffer instructions: a data and a numeric format, which gfx10 merged into one list.
import type { Target } from '../../target/target.ts';
import { AsmError } from './scanner.ts';
import type { WrittenOperand } from './written-operand.ts';

export const DEFAULT_FORMAT = 1;
// prettier-ignore
const DATA = ['invalid', '8', '16', '8_8', '32', '16_16', '10_11_11', '11_11_10', '10_10_10_2', '2_10_10_10', '8_8_8_8', '32_32', '16_16_16_16', '32_32_32', '32_32_32_32', 'reserved_15'];
const NUMERIC = ['unorm', 'snorm', 'uscaled', 'sscaled', 'uint', 'sint', 'reserved_6', 'float'];

/** Each data format with the numeric formats that it has. */
function unifiedFormats({ generation }: Target): string[] {
  const has = (data: string, numeric: string): boolean => {
    if (data.startsWith('32')) return /int|float/.test(numeric);
    if (generation >= 11 && data.includes('11')) return numeric === 'float';
    if (generation >= 11 && data === '10_10_10_2') return /norm|int/.test(numeric);
    return numeric === 'float' ? /16|11/.test(data) : numeric !== 'reserved_6';
  };
  const formats = DATA.slice(1, -1).flatMap((data) =>
    NUMERIC.filter((numeric) => has(data, numeric)).map((numeric) => `${data}_${numeric}`),
  );
  return ['invalid', ...formats];
}

/** From `format:N`, `format:[NAME, ...]`, or `dfmt:N` and `nfmt:N`. */
export function parseFormat(keywords: readonly WrittenOperand[], target: Target): number {
  let [data, numeric] = [DEFAULT_FORMAT, 0];
  for (const { name, items } of keywords) {
    const value = items[0]!;
    if (name === 'dfmt') data = value.integer(0, 15);
    else if (name === 'nfmt') numeric = value.integer(0, 7);
    else if (value.kind !== 'list') return value.integer(0, 127);
    for (const item of value.items) {
      const [, kind, format = ''] = /^buf_(fmt|data_format|num_format)_(.*)/.exec(item.name) ?? [];
      const unified = target.generation >= 10 ? unifiedFormats(target) : [];
      const names = kind === 'fmt' ? unified : kind === 'data_format' ? DATA : NUMERIC;
      const index = names.indexOf(format.replace('snorm_ogl', 'reserved_6'));
      if (index < 0) throw new AsmError(`${target.name} has no buffer format ${item.text}`, item);
      if (kind === 'fmt') return index;
      if (kind === 'data_format') data = index;
      else numeric = index;
    }
  }
  if (target.generation < 10) return data | (numeric << 4);
  const index = unifiedFormats(target).indexOf(`${DATA[data]}_${NUMERIC[numeric]}`);
  if (index < 0) throw new AsmError(`${target.name} has no such buffer format`, keywords[0]!);
  return index;
}

export function printFormat(value: number, target: Target): string {
  const unified = target.generation >= 10 ? unifiedFormats(target)[value] : undefined;
  if (unified) return `format:[BUF_FMT_${unified.toUpperCase()}]`;
  if (target.generation >= 10 || value >> 4 === 6) return `format:${value}`;
  const data = (value & 15) !== DEFAULT_FORMAT && `BUF_DATA_FORMAT_${DATA[value & 15]}`;
  const numeric = value >> 4 !== 0 && `BUF_NUM_FORMAT_${NUMERIC[value >> 4]}`;
  return `format:[${[data, numeric].filter(Boolean).join(',').toUpperCase()}]`;
}
