import type { MachineBasicBlock, Segment } from './machine-function.ts';
import type { ParsedInstr } from './parsed-instr.ts';

/** Keeps a summary of a segment for as long as its operations stand unchanged. It sees nothing else, so it cannot go stale. */
export function perSegment<T extends object>(
  summarise: (operations: readonly ParsedInstr[]) => T,
): (block: MachineBasicBlock, segment: Segment) => T {
  const known = new WeakMap<object, T>();
  return ({ instructions }, { identity, start, end }) => {
    let summary = known.get(identity);
    if (!summary) known.set(identity, (summary = summarise(instructions.slice(start, end).map(operationOf))));
    return summary;
  };
}

function operationOf({ operation }: { readonly operation: ParsedInstr }): ParsedInstr {
  return operation;
}
