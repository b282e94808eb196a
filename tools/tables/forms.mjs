// The other forms of an opcode: its commuted form, its widths and so on.
import { groupBy, nameEdit } from './writer.mjs';

/** SIShrinkInstructions names these in code; getSOPKOp has only the comparisons. */
const WIDE_FORMS = { S_MOVK_I32: 'S_MOV_B32', S_ADDK_I32: 'S_ADD_I32', S_MULK_I32: 'S_MUL_I32' };

/** A function of an opcode's record and number, which gives the key of its row in `forms`. */
export function describeForms(table, opcodes) {
  const inverse = (field) => new Map(opcodes.map((opcode) => [opcode[field], opcode.name]));
  const [wideForms, vgprForms] = [inverse('sopk'), inverse('agprForm')];
  const widths = groupBy(opcodes, ({ buffer }) => buffer?.base);
  const nameOf = (number) => opcodes[number]?.name;

  return (opcode, number) => {
    const { name, buffer, components, d16, masked } = opcode;
    const relative = (other) => other && nameEdit(name, other);
    const relatives = (numbers) => numbers?.map((other) => relative(nameOf(other)) ?? '-').join();
    const ofWidth = (elements) => widths.get(buffer.base).find((other) => other.buffer.elements === elements)?.name;
    return table.share('forms', [
      relative(nameOf(opcode.commuteRev) ?? nameOf(opcode.commuteOrig)),
      relative(wideForms.get(number) ?? WIDE_FORMS[name]),
      // SIInstrInfo::sopkIsZext, an inline function.
      /^S_(?:CMPK_\w+_U32|GETREG_B32)/.test(name) ? 'zext' : undefined,
      relative(nameOf(opcode.agprForm) ?? vgprForms.get(number)),
      components?.map(nameOf).join(),
      relatives(d16),
      relatives(masked),
      // LLVM holds a buffer instruction's addressing mode and its use of a format only in TableGen.
      /^T?BUFFER_.*(OFFSET|OFFEN|IDXEN|BOTHEN|ADDR64)/.exec(name)?.[1].toLowerCase(),
      /^T?BUFFER_.*FORMAT/.test(name) ? 'format' : undefined,
      buffer?.elements || undefined,
      buffer?.elements ? [1, 2, 3, 4].map((elements) => relative(ofWidth(elements)) ?? '-').join() : undefined,
    ]);
  };
}
