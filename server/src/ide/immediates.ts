// What the immediates of an instruction mean on the GPUs that its function is checked for.
import { inlineAsmGroups } from '../mir/inline-asm.ts';
import { groupBy } from '../support/group-by.ts';
import type { MachineOperand } from '../mir/operand.ts';
import type { ParsedInstr } from '../mir/parsed-instr.ts';
import { formatOrdering, formatScope } from '../target/immediates/fence.ts';
import { decodeImmediate, GPU_SPECIFIC_KINDS, type Decoded } from '../target/immediates/index.ts';
import { formatAsmEffects, formatAsmFlag } from '../target/immediates/inline-asm.ts';
import type { Isa } from '../target/isa.ts';
import type { FunctionContext } from '../rules/rule.ts';
import { getOrCreate } from '../support/get-or-create.ts';
import type { MirDocument } from '../workspace/document.ts';
import { numberedOperands, opcodeOf, operandsOf } from './cursor.ts';
import { moduleOf } from './mentions.ts';

export function meaningsOf(
  document: MirDocument,
  context: FunctionContext,
  operation: ParsedInstr,
): Map<MachineOperand, Decoded> {
  const opcode = opcodeOf(operation);
  if (opcode?.isInlineAsm) return asmMeanings(document.isa, operandsOf(operation));
  if (opcode?.name === 'ATOMIC_FENCE' || opcode?.name === 'G_FENCE')
    return fenceMeanings(document, operandsOf(operation));
  const meanings = new Map<MachineOperand, Decoded>();
  if (!opcode) return meanings;
  for (const [position, operand] of numberedOperands(operation)) {
    const value = operand.kind === 'immediate' ? operand.value : operand.kind === 'mnemonic' ? operand.text : undefined;
    if (value === undefined) continue;
    const readings = context.subtargets.map(({ target }) => ({
      gpu: target.name,
      decoded: decodeImmediate(target, opcode, position, value),
    }));
    const decoded = readings.find((reading) => reading.decoded)?.decoded;
    if (!decoded || (!context.hasGpu && GPU_SPECIFIC_KINDS.has(decoded.kind))) continue;
    const byText = groupBy(readings, (reading) => reading.decoded?.text ?? '–');
    const perGpu = Array.from(
      byText,
      ([text, same]) => `${[...new Set(same.map(({ gpu }) => gpu))].join(', ')}: ${text}`,
    );
    meanings.set(operand, byText.size === 1 ? decoded : { ...decoded, text: perGpu.join(' · ') });
  }
  return meanings;
}

function asmMeanings(isa: Isa, operands: readonly MachineOperand[]): Map<MachineOperand, Decoded> {
  const meanings = new Map<MachineOperand, Decoded>();
  const add = (operand: MachineOperand, text: string | undefined): void => {
    if (text) meanings.set(operand, { kind: 'inlineAsm', text, isDefault: false });
  };
  const effects = operands[1];
  if (effects?.kind !== 'immediate') return meanings;
  add(effects, formatAsmEffects(Number(effects.value)));
  for (const { flag, word } of inlineAsmGroups(operands)) add(flag, formatAsmFlag(isa, word));
  return meanings;
}

function fenceMeanings(document: MirDocument, operands: readonly MachineOperand[]): Map<MachineOperand, Decoded> {
  const meanings = new Map<MachineOperand, Decoded>();
  for (const [index, operand] of operands.slice(0, 2).entries()) {
    if (operand.kind !== 'immediate') continue;
    const value = Number(operand.value);
    const text = index === 0 ? formatOrdering(value) : formatScope(value, scopesNamedIn(document));
    if (text) meanings.set(operand, { kind: 'fence', text, isDefault: false });
  }
  return meanings;
}

/** By the object that stands for one version of the IR or of a function. */
const scopesBySection = new WeakMap<object, readonly string[]>();

/** Lazy, since the IR nearly always names the scope and no function need be searched. */
function* scopesNamedIn(document: MirDocument): Generator<string> {
  const { functions, surroundings } = document.outline;
  const scopesOf = (section: object, linesOf: () => readonly string[]): readonly string[] => {
    return getOrCreate(scopesBySection, section, () => linesOf().flatMap(scopesOnLine));
  };
  if (surroundings.module) {
    yield* scopesOf(surroundings.module, () =>
      document.source.lines.slice(moduleOf(document)!.start, moduleOf(document)!.end),
    );
  }
  for (const { unit, start, end } of functions) yield* scopesOf(unit, () => document.source.lines.slice(start, end));
}

function scopesOnLine(line: string): string[] {
  const found = line.includes('syncscope') ? /^[^;#]*syncscope\(\s*"([^"]*)"/.exec(line) : null;
  return found ? [found[1]!] : [];
}
