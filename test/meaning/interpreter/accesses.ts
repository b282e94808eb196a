// The plain loads and stores, cut into dwords so that a merged access equals its parts.
import type { Instruction, Operand } from './reader.ts';

export interface Piece {
  /** From the base operands. */
  readonly offset: number;
  readonly bytes: number;
  /** The memory operand that covers it, and how far into that it starts. */
  readonly memory: string;
  readonly within: number;
}

export interface Access {
  readonly space: 'lds' | 'global' | 'scratch';
  /** How the base operands make an address, and how a part of a dword is extended. */
  readonly form: string;
  readonly base: readonly Operand[];
  readonly policy: readonly Operand[];
  /** Empty for a load. */
  readonly data: readonly Operand[];
  readonly pieces: readonly Piece[];
}

const PLAIN =
  /^(DS|GLOBAL|FLAT|SCRATCH|BUFFER|S|S_BUFFER)_(READ|WRITE|LOAD|STORE)(2|2ST64)?_(?:DWORD(?:X(\d+))?|([BUI])(\d+)|([US]?(?:BYTE|SHORT)))((?:_(?:gfx9|ec|SADDR|SVS|ST|IMM|SGPR_IMM|OFFSET|OFFEN|IDXEN|BOTHEN|ADDR64|VBUFFER))*)$/;

export function accessOf({ opcode, explicit, memory }: Instruction, gpu: string): Access | undefined {
  const [, family, verb, pairing, dwords = 1, sign, bits, narrow, mode = ''] = PLAIN.exec(opcode) ?? [];
  if (!family || /volatile|monotonic|acquire|release|seq_cst/.test(memory.join())) return undefined;
  const bytes = bits ? Number(bits) / 8 : narrow ? (narrow.endsWith('BYTE') ? 1 : 2) : 4 * Number(dwords);
  const dataAt = family === 'BUFFER' || family === 'SCRATCH' ? 0 : 1;
  const data = /WRITE|STORE/.test(verb!) ? explicit.slice(dataAt, dataAt + (pairing ? 2 : 1)) : [];
  const offsetAt = explicit.length - (pairing || family === 'BUFFER' ? 3 : 2);
  const offsets = explicit.slice(offsetAt, offsetAt + (pairing ? 2 : 1)).map(({ text }) => Number(text) | 0);
  const countsDwords = /^S(?:_|$)/.test(family) && /^[67]..$/.test(gpu);
  const unit = pairing ? bytes * (pairing === '2' ? 1 : 64) : countsDwords ? 4 : 1;
  const pieces = offsets.flatMap((offset, half) =>
    Array.from({ length: Math.ceil(bytes / 4) }, (_, dword) => ({
      offset: offset * unit + 4 * dword,
      bytes: Math.min(bytes, 4),
      memory: memory.length === offsets.length ? memory[half]! : memory.length > 0 ? `${memory[0]}, !unplaced` : '',
      within: 4 * dword,
    })),
  );
  const addressSpace = /, addrspace (\d)/.exec(memory.join())?.[1];
  const isScratch = family === 'SCRATCH' || addressSpace === '5';
  return {
    space: family === 'DS' || addressSpace === '3' ? 'lds' : isScratch ? 'scratch' : 'global',
    form: family + mode.replace(/_gfx9|_ec/, '') + (bytes < 4 ? ` ${sign ?? narrow}` : ''),
    base: explicit.slice(0, offsetAt).filter((operand) => !data.includes(operand)),
    policy: explicit.slice(offsetAt + offsets.length),
    data,
    pieces,
  };
}
