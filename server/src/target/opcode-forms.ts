import { editName, type Row } from './table-file.ts';
import type { OpcodeName } from './names.ts';

export type BufferAddressing = 'offset' | 'offen' | 'idxen' | 'bothen' | 'addr64';

/** LLVM's MUBUFInfo and MTBUFInfo. */
export interface BufferInfo {
  readonly addressing: BufferAddressing;
  /** A format, in the resource or in the instruction, decides how many bytes it touches. */
  readonly hasFormat: boolean;
  /** Its dwords or components; 0 if the operation has only one width. */
  readonly elements: number;
  /** The same operation on 1 to 4 elements. */
  readonly widths: readonly (OpcodeName | undefined)[];
}

/** How an opcode relates to others. */
export interface OpcodeForms {
  /** The opcode for swapped sources, where that is another one. */
  readonly commuted?: OpcodeName;
  /** For a SOPK instruction, the one that takes a 32-bit literal. */
  readonly literalForm?: OpcodeName;
  /** A SOPK immediate that is unsigned. */
  readonly sopkIsZext?: boolean;
  /** For an MFMA that accumulates in AGPRs, the one that does so in VGPRs, and the reverse. */
  readonly otherAccumulator?: OpcodeName;
  /** The X and Y halves of a VOPD instruction. */
  readonly components?: readonly OpcodeName[];
  /** True16D16Table: what a `_t16` load or store becomes for the low half of a VGPR, and for the high one. */
  readonly d16?: readonly (OpcodeName | undefined)[];
  /** getMaskedMIMGOp: the same image operation on 1 to 5 dwords of data. */
  readonly masked?: readonly (OpcodeName | undefined)[];
  readonly buffer?: BufferInfo;
}

/** Decodes a row of the `forms` section. */
export function decodeForms(name: string, row: Row): OpcodeForms {
  return {
    commuted: editName(name, row.optional()),
    literalForm: editName(name, row.optional()),
    sopkIsZext: row.optional() !== undefined,
    otherAccumulator: editName(name, row.optional()),
    components: row.optional()?.split(',') as OpcodeName[] | undefined,
    d16: decodeNames(name, row),
    masked: decodeNames(name, row),
    buffer: decodeBuffer(name, row),
  };
}

function decodeBuffer(name: string, row: Row): BufferInfo | undefined {
  const addressing = row.optional() as BufferAddressing | undefined;
  if (!addressing) return undefined;
  return {
    addressing,
    hasFormat: row.optional() !== undefined,
    elements: row.number(),
    widths: decodeNames(name, row),
  };
}

function decodeNames(name: string, row: Row): (OpcodeName | undefined)[] {
  return row.list().map((edit) => (edit === '-' ? undefined : editName(name, edit)));
}
