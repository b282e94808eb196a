// A form's asm string, prepared for one GPU: the operands that stand in order, and those that have a keyword.
import type { AsmForm, AsmTable } from '../../target/asm-table.ts';
import type { Opcode, OperandInfo } from '../../target/opcode.ts';
import type { RegisterClass } from '../../target/register.ts';
import type { Target } from '../../target/target.ts';
import { keywordsOf } from './modifiers.ts';

/** `off`, `vcc` and `m0` are fixed words; `list` is the bracketed address of an image instruction. */
export type SlotKind = 'operand' | 'list' | 'off' | 'vcc' | 'm0' | 'attribute' | 'parameter' | 'export-target';

export interface Slot {
  readonly kind: SlotKind;
  /** In the real opcode's operands; -1 for a fixed word or a list. */
  readonly position: number;
  readonly info: OperandInfo | undefined;
  readonly registerClass: RegisterClass | undefined;
  /** The position of its `srcN_modifiers`, or -1. */
  readonly modifiers: number;
  readonly items: readonly Slot[];
}

export interface Modifier {
  /** Empty for a fixed word, and for a list that lives only in the sources' modifiers. */
  readonly operand: string;
  readonly position: number;
  /** As in the tables. */
  readonly keyword: string;
  readonly isRequired: boolean;
}

export interface Syntax {
  readonly form: AsmForm;
  /** The pseudo opcodes that it may stand for; the real one if there is none. */
  readonly opcodes: readonly Opcode[];
  readonly slots: readonly Slot[];
  /** By each of their keywords. */
  readonly keywords: ReadonlyMap<string, Modifier>;
  readonly required: readonly Modifier[];
}

/** The full form first, then those that leave out what the assembler lets one leave out. */
export function syntaxesOf(form: AsmForm, table: AsmTable, target: Target): Syntax[] {
  const { opcode } = form;
  const pseudos = table.pseudosOf(opcode, target);
  const keywords = new Map<string, Modifier>();
  const slots: Slot[] = [];
  let into = slots;
  let isLastOptional = false;
  const fixed = (kind: SlotKind, items: Slot[] = []): Slot => ({
    kind,
    position: -1,
    info: undefined,
    registerClass: undefined,
    modifiers: -1,
    items,
  });
  for (const word of form.syntax) {
    if (word.kind === 'literal') {
      const { text } = word;
      if (text === '[') slots.push(fixed('list', (into = [])));
      else if (text === ']') into = slots;
      else if (text === 'off' || text === 'vcc' || text === 'm0') into.push(fixed(text));
      else if (/^\w/.test(text))
        keywords.set(text, { operand: '', position: -1, keyword: text, isRequired: text !== 'gds' });
      continue;
    }
    const { positions, keyword } = word;
    const position = positions[0] ?? -1;
    const info = opcode.operands[position];
    const operand = info?.name ?? '';
    if (keyword) {
      const isRequired = /^(?:dpp_ctrl|dpp8|dim)$/.test(operand) || (opcode.isSMEM && operand === 'offset');
      const modifier = { operand, position, keyword, isRequired };
      for (const each of keywordsOf(operand, keyword, target)) keywords.set(each, modifier);
      continue;
    }
    const registerClass = target.classOf(info!);
    const isParameter = opcode.isVINTRP || opcode.operandIndex('attr') >= 0 ? info!.classSlot < 0 : false;
    const kind =
      positions.length > 1 ? 'attribute' : isParameter ? 'parameter' : operand === 'tgt' ? 'export-target' : 'operand';
    into.push({
      kind,
      position,
      info,
      registerClass,
      modifiers: opcode.operandIndex(`${operand}_modifiers`),
      items: [],
    });
    isLastOptional = word.isOptional || (opcode.isSMEM && operand === 'offset');
  }
  const required = [...new Set(keywords.values())].filter(({ isRequired }) => isRequired);
  const withoutVcc = slots.filter(({ kind }) => kind !== 'vcc');
  const shorter = isLastOptional ? [slots.slice(0, -1)] : withoutVcc.length === slots.length - 1 ? [withoutVcc] : [];
  const opcodes = pseudos.length > 0 ? pseudos : [opcode];
  return [slots, ...shorter].map((each) => ({ form, opcodes, slots: each, keywords, required }));
}
