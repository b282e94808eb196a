// The operands that have a keyword, such as `offset:16`, `glc` or `row_shr:1`, to and from their values.
import { formatCachePolicy } from '../../target/immediates/cache-policy.ts';
import { DPP_CONTROLS, formatDpp8, formatDppControl } from '../../target/immediates/dpp.ts';
import { hex } from '../../target/immediates/named-numbers.ts';
import type { Opcode } from '../../target/opcode.ts';
import { CPol, OMODS, SDWA_DWORD, SDWA_PRESERVE, SDWA_SELECTORS, SDWA_UNUSED } from '../../target/si-defines.ts';
import type { Target } from '../../target/target.ts';
import { DEFAULT_FORMAT, parseFormat, printFormat } from './buffer-format.ts';
import { AsmError } from './scanner.ts';
import { indexIn, packed, parseSwizzle } from './symbolic.ts';
import type { WrittenOperand } from './written-operand.ts';

const SELECTORS = SDWA_SELECTORS.join(' ').toLowerCase();
const MATRIX_FORMATS = 'matrix_fmt_fp8 matrix_fmt_bf8 matrix_fmt_fp6 matrix_fmt_bf6 matrix_fmt_fp4';
const SCALE_ROWS = 'matrix_scale_row0 matrix_scale_row1';
const SCALE_FORMATS = 'matrix_scale_fmt_e8 matrix_scale_fmt_e5m3 matrix_scale_fmt_e4m3';
const DIMENSION_PREFIX = 'sq_rsrc_img_';

/** By operand: the names of its values, from 0. */
const ENUMERATIONS: Readonly<Record<string, string>> = {
  dst_sel: SELECTORS,
  src0_sel: SELECTORS,
  src1_sel: SELECTORS,
  dst_unused: SDWA_UNUSED.join(' ').toLowerCase(),
  dim: '1d 2d 3d cube 1d_array 2d_array 2d_msaa 2d_msaa_array',
  matrix_a_fmt: MATRIX_FORMATS,
  matrix_b_fmt: MATRIX_FORMATS,
  matrix_a_scale: SCALE_ROWS,
  matrix_b_scale: SCALE_ROWS,
  matrix_a_scale_fmt: SCALE_FORMATS,
  matrix_b_scale_fmt: SCALE_FORMATS,
};

const DEFAULTS: Readonly<Record<string, number>> = {
  row_mask: 15,
  bank_mask: 15,
  dst_sel: SDWA_DWORD,
  src0_sel: SDWA_DWORD,
  src1_sel: SDWA_DWORD,
  dst_unused: SDWA_PRESERVE,
  format: DEFAULT_FORMAT,
};

/** The keywords of operands that have several. The tables give only one. */
const SPELLINGS: Readonly<Record<string, string>> = {
  cpol: 'glc slc dlc scc sc0 sc1 nt nv scale_offset th: scope:',
  omod: 'mul: div:',
  format: 'format: dfmt: nfmt:',
  dpp_ctrl: DPP_CONTROLS.map(({ name, first, argument }) => (argument && !argument(first) ? name : `${name}:`)).join(
    ' ',
  ),
};

export function defaultOf(operand: string): number {
  return DEFAULTS[operand] ?? 0;
}

/** A keyword that takes a value ends in `:`. */
export function keywordsOf(operand: string, keyword: string, target: Target): string[] {
  if (operand === 'r128' && target.generation < 10) return [target.has('r128-a16') ? 'a16' : 'r128'];
  return SPELLINGS[operand]?.split(' ') ?? [keyword];
}

/** `words` are all of the statement's modifiers that belong to this operand. */
export function parseModifier(
  operand: string,
  words: readonly WrittenOperand[],
  opcode: Opcode,
  target: Target,
): number {
  if (operand === 'cpol') return words.reduce((value, word) => value | parseCachePolicy(word, opcode, target), 0);
  if (operand === 'format') return parseFormat(words, target);
  const [word, second] = words as [WrittenOperand, WrittenOperand?];
  if (second) throw new AsmError(`${second.text} repeats or contradicts ${word.text}`, second);
  if (operand === 'dpp_ctrl') return parseDppControl(word, target);
  const [value] = word.items;
  if (!value) return Number(!isNegatedFlag(word.name));
  if (value.kind === 'list') {
    if (operand === 'dpp8' && value.items.length === 8) return packed(value.items, 3);
    if (/^(?:op_sel|neg)/.test(word.name) && value.items.length <= 4) return packed(value.items, 1);
  }
  if (operand === 'offset' && value.kind === 'call' && opcode.isDS) return parseSwizzle(value);
  if (operand === 'omod') {
    const text = `${word.name}:${value.integer()}`;
    if (text !== 'div:1' && !OMODS.includes(text)) throw new AsmError('Expected mul:2, mul:4 or div:2', word);
    return Math.max(0, OMODS.indexOf(text));
  }
  // Before gfx11 the assembler takes `bound_ctrl:0` to mean that it is on.
  if (operand === 'bound_ctrl') return value.integer(0, 1) | Number(target.generation < 11);
  const names = ENUMERATIONS[operand]?.split(' ');
  if (!names || value.value !== undefined) return value.integer();
  const index = names.indexOf(value.name.replace(DIMENSION_PREFIX, ''));
  return index < 0 ? indexIn(names, value) : index;
}

/** Each flag has a form such as `noglc`. */
export function isNegatedFlag(name: string): boolean {
  return name.startsWith('no');
}

/** Empty when there is nothing to write. */
export function printModifier(operand: string, keyword: string, value: number, opcode: Opcode, target: Target): string {
  if (operand === 'cpol') return formatCachePolicy(target, opcode, value);
  if (operand === 'dpp_ctrl') return formatDppControl(target, value) ?? `/* dpp_ctrl ${hex(value)} */`;
  if (operand === 'dpp8') return formatDpp8(value);
  if (operand === 'omod') return OMODS[value] ?? '';
  if (operand === 'format') return printFormat(value, target);
  if (!keyword.endsWith(':')) return value ? keywordsOf(operand, keyword, target)[0]! : '';
  if (keyword === 'neg:') return `neg:[${[0, 1, 2].map((bit) => (value >> bit) & 1).join()}]`;
  const name = ENUMERATIONS[operand]?.split(' ')[value];
  if (name) return keyword + `${operand === 'dim' ? DIMENSION_PREFIX : ''}${name}`.toUpperCase();
  if (operand === 'bound_ctrl' || operand === 'fi') return value ? `${keyword}1` : '';
  if (operand.endsWith('mask')) return keyword + hex(value & 15);
  const isHex = opcode.isSMEM ? value >= 0 : operand === 'bitop3' && value > 10;
  return keyword + (isHex ? hex(value) : value);
}

/** The bits of the words that take no value. */
const POLICY_FLAGS = [CPol.glc, CPol.slc, CPol.dlc, CPol.scc, CPol.nv, CPol.scaleOffset];

/** Finds the bits that are printed as this word. */
function parseCachePolicy(word: WrittenOperand, opcode: Opcode, target: Target): number {
  const [value] = word.items;
  const isNegated = !value && isNegatedFlag(word.name);
  const text = value ? `${word.name}:${value.name}`.replace('rt_return', 'return') : word.name.slice(isNegated ? 2 : 0);
  const isPrinted = (bits: number): boolean =>
    formatCachePolicy(target, opcode, bits).toLowerCase().split(' ').includes(text);
  if (!value) {
    const bit = POLICY_FLAGS.find(isPrinted);
    if (bit) return isNegated ? 0 : bit;
  } else if (target.generation >= 12) {
    const mask = word.name === 'th' ? CPol.th : CPol.scope;
    if (value.value !== undefined) return value.integer(0, 7) * (mask === CPol.scope ? 8 : 1);
    if (/^(?:th:th_(?:default|(?:load|store|atomic)_rt)|scope:scope_cu)$/.test(text)) return 0;
    for (let bits = 1; bits <= (CPol.th | CPol.scope); bits++) if (isPrinted(bits)) return bits & mask;
  }
  throw new AsmError(`This instruction takes no ${word.text} on ${target.name}`, word, 'unavailable');
}

function parseDppControl(word: WrittenOperand, target: Target): number {
  const [value] = word.items;
  if (word.name === 'quad_perm') {
    if (value?.kind === 'list' && value.items.length === 4) return packed(value.items, 2);
    throw new AsmError('quad_perm takes four lanes, such as [0,1,2,3]', word);
  }
  const text = value ? `${word.name}:${value.integer()}` : word.name;
  for (const { first, last } of DPP_CONTROLS.filter(({ name }) => name === word.name))
    for (let control = first; control <= last; control++)
      if (formatDppControl(target, control) === text) return control;
  throw new AsmError(`${target.name} has no DPP control ${text}`, word, 'unavailable');
}
