import { implicitOperandsOf, type Opcode } from '../target/opcode.ts';
import type { Position, Span } from '../text/source.ts';
import type { MirDocument } from '../workspace/document.ts';
import { describeSlot } from './hover/opcode.ts';
import { positionOf, typingAt } from './typing.ts';

export interface Signature {
  /** "vdst = V_ADD_U32_e32 src0, src1, implicit $exec" */
  readonly label: string;
  readonly parameters: readonly (Span & { readonly markdown: string })[];
  /** Past the last parameter where the cursor is on none. */
  readonly active: number;
}

export function signatureAt(document: MirDocument, { line, character }: Position): Signature | undefined {
  const placed = document.functionAt(line);
  const { body } = placed?.unit.text ?? {};
  if (placed?.unit.text.info.isAssembly) return undefined;
  if (!placed || !body || line < placed.start + body.start || line >= placed.start + body.end) return undefined;
  const typing = typingAt(document.source.list.at(line)!, character);
  const opcode = typing?.opcode && document.isa.opcode(typing.opcode.text);
  if (!opcode || typing.before.includes('::')) return undefined;

  const { target } = document.contextOf(placed);
  const { label, spans } = spell(opcode);
  const parameters = spans.map((span, position) => ({
    ...span,
    markdown:
      position < opcode.operands.length ? describeSlot(opcode, position, target).filter(Boolean).join(' · ') : '',
  }));
  return { label, parameters, active: Math.min(positionOf(typing, opcode.defCount), parameters.length) };
}

export function signatureOf(opcode: Opcode): string {
  return spell(opcode).label;
}

function spell(opcode: Opcode): { label: string; spans: Span[] } {
  const { operands, defCount } = opcode;
  const names = [...operands.map(({ name }, position) => name || `op${position}`), ...implicitOperandsOf(opcode)];
  const spans: Span[] = [];
  let label = '';
  const append = (list: readonly string[]): void => {
    for (const [index, name] of list.entries()) {
      label += index > 0 ? `, ${name}` : name;
      spans.push({ start: label.length - name.length, end: label.length });
    }
  };
  append(names.slice(0, defCount));
  label += `${defCount > 0 ? ' = ' : ''}${opcode.name} `;
  append(names.slice(defCount));
  return { label: opcode.isVariadic ? `${label}${names.length > defCount ? ', ' : ''}…` : label.trimEnd(), spans };
}
