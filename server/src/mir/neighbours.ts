export type Side = 'previous' | 'next';

/** As LLVM's `next_nodbg`: the nearest instruction of the block on one side that is not skipped. */
export function nearestReal<Instr extends Readonly<Record<Side, Instr | undefined>>>(
  from: Instr,
  side: Side,
  isSkipped: (instruction: Instr) => boolean,
): Instr | undefined {
  let other: Instr | undefined = from[side];
  while (other && isSkipped(other)) other = other[side];
  return other;
}
