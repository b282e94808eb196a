// What an instruction reads or writes of LDS, and whether two instructions meet there.
import type { MemoryOperand } from '../../mir/memory-operand.ts';
import { valueKeyOf, type MachineOperand } from '../../mir/operand.ts';
import type { ParsedInstr } from '../../mir/parsed-instr.ts';
import { bytesCopiedBy, copiesFromLds } from '../../target/name-patterns.ts';
import { AddressSpace } from '../../target/si-defines.ts';
import type { AliasAnalysis, AliasResult } from '../alias/alias-analysis.ts';
import { memoryAccessOf, type Address } from '../dependence/memory.ts';
import type { WaitcntInfo } from './waitcnt-info.ts';

export interface LdsAccess {
  readonly stores: boolean;
  /** It goes between LDS and memory, and not through a VGPR. */
  readonly isCopy: boolean;
  /** The VGPR to which `extents` are relative. */
  readonly base: MachineOperand | undefined;
  readonly extents: Address['extents'];
  readonly memory: MemoryOperand | undefined;
}

/** A flat access counts only if a memory operand says that it goes to LDS. */
export function ldsAccessOf(operation: ParsedInstr, { spaces, target }: WaitcntInfo): LdsAccess | undefined {
  const { opcode } = operation;
  if (!opcode.mayLoad && !opcode.mayStore) return undefined;
  const memory = operation.memory.find((each) => spaces.of(each) === AddressSpace.local);
  if (opcode.isLdsDma || opcode.usesTensorCnt) {
    const stores = !copiesFromLds(opcode);
    const base = opcode.usesAsyncCnt ? operation.named(stores ? 'vdst' : 'vdata') : undefined;
    const start = operation.immediate('offset') ?? 0;
    const end = start + (bytesCopiedBy(opcode) ?? 1);
    return { stores, isCopy: true, base, extents: [{ start, end }], memory };
  }
  const isLds = opcode.isDS
    ? opcode.usesLgkmCnt && !opcode.isGWS && !operation.immediate('gds')
    : opcode.isFLAT && memory;
  if (!isLds) return undefined;
  const address = opcode.isDS ? memoryAccessOf(operation, target)?.address : undefined;
  return {
    stores: opcode.mayStore,
    isCopy: false,
    base: address?.operands[0],
    extents: address?.extents ?? [],
    memory,
  };
}

/** What holds on the path from one access to the other. */
export interface Between {
  readonly isBaseStable: boolean;
  /** No back edge is taken, so an IR value is the same at both. */
  readonly isOneIteration: boolean;
}

/** Undefined when they are to different bytes, or both only read. */
export function ldsOverlapOf(
  a: LdsAccess,
  b: LdsAccess,
  { isBaseStable, isOneIteration }: Between,
  aa: AliasAnalysis,
): 'certain' | 'possible' | undefined {
  if (!a.stores && !b.stores) return undefined;
  if (isBaseStable && a.base && b.base && valueKeyOf(a.base) === valueKeyOf(b.base)) {
    const meet = a.extents.some((own) => b.extents.some((other) => own.start < other.end && other.start < own.end));
    return meet ? 'certain' : undefined;
  }
  if (!a.memory || !b.memory) return 'possible';
  // A copy's metadata often says "no alias" because its author is to wait for it.
  const bare = (operand: MemoryOperand): MemoryOperand =>
    a.isCopy || b.isCopy ? { ...operand, metadata: [] } : operand;
  const { kind } = aliasInLds(aa, bare(a.memory), bare(b.memory), isOneIteration);
  return kind === 'NoAlias' ? undefined : kind === 'MustAlias' ? 'certain' : 'possible';
}

/** Other lanes and waves access other bytes, so only different objects are apart; one lane's bytes can still meet. */
function aliasInLds(aa: AliasAnalysis, a: MemoryOperand, b: MemoryOperand, isOneIteration: boolean): AliasResult {
  if (isOneIteration || [a, b].every(({ pointer }) => pointer?.kind !== 'ir')) {
    const [own, other] = [a, b].map((operand) => ({ operand, size: operand.bits && Math.ceil(operand.bits / 8) }));
    const result = aa.alias(own!, other!);
    if (result.kind === 'MustAlias') return result;
  }
  return aa.alias({ operand: a, size: undefined }, { operand: b, size: undefined });
}
