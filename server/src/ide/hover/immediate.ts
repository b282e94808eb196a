import type { MachineOperand } from '../../mir/operand.ts';
import { formatFloat } from '../../target/immediates/float.ts';
import { decodeImmediate, GPU_SPECIFIC_KINDS } from '../../target/immediates/index.ts';
import { hex } from '../../target/immediates/named-numbers.ts';
import type { Opcode } from '../../target/opcode.ts';
import type { ParsedInstr } from '../../mir/parsed-instr.ts';
import type { MirDocument } from '../../workspace/document.ts';
import { numberedOperands, opcodeOf, type Cursor } from '../cursor.ts';
import { meaningsOf } from '../immediates.ts';
import { code, paragraphs } from '../markdown.ts';
import { describeSlot } from './register.ts';

/** A smaller number in a move is more likely an integer than a float below 1e-31. */
const LEAST_LIKELY_FLOAT = 1n << 27n;

export function describeImmediate(
  document: MirDocument,
  cursor: Cursor,
  operation: ParsedInstr,
  operand: MachineOperand,
): string {
  const opcode = opcodeOf(operation);
  const meaning = meaningsOf(document, cursor.context, operation).get(operand);
  const head = [meaning && `**${code(meaning.text)}**`];
  if (operand.kind === 'immediate') {
    const value = BigInt(operand.value);
    const bits = BigInt.asIntN(32, value) === value || BigInt.asUintN(32, value) === value ? 32 : 64;
    head.push(code(hex(BigInt.asUintN(bits, value))));
    const isLarge = value >= LEAST_LIKELY_FLOAT || value <= -LEAST_LIKELY_FLOAT / 16n;
    if (!meaning && isLarge) head.push(`as f${bits} ${code(formatFloat(`fp${bits}`, value))}`);
  }
  const needsGpu = !meaning && !cursor.context.hasGpu && opcode && dependsOnGpu(cursor, operation, opcode);
  return paragraphs(
    head.filter(Boolean).join(' · '),
    describeSlot(cursor),
    needsGpu && 'What it means depends on the GPU, and this file names none.',
  );
}

function dependsOnGpu({ context, operand }: Cursor, operation: ParsedInstr, opcode: Opcode): boolean {
  const position = numberedOperands(operation).find(([, each]) => each === operand)?.[0] ?? -1;
  const kind = decodeImmediate(context.target, opcode, position, 1)?.kind;
  return kind !== undefined && GPU_SPECIFIC_KINDS.has(kind);
}
