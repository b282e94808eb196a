// Which bytes an instruction may touch, and whether two instructions may touch the same ones.
import { valueKeyOf, type MachineOperand } from '../../mir/operand.ts';
import type { ParsedInstr } from '../../mir/parsed-instr.ts';
import { copiesFromLds, hasStride64 } from '../../target/name-patterns.ts';
import type { Opcode } from '../../target/opcode.ts';
import { AddressSpace, CPol } from '../../target/si-defines.ts';
import type { Target } from '../../target/target.ts';
import type { MemoryOperand } from '../../mir/memory-operand.ts';
import type { AliasAnalysis, MemoryLocation } from '../alias/alias-analysis.ts';

const Space = { global: 1, local: 2, private: 4, region: 8 } as const;
const FLAT = Space.global | Space.local | Space.private;
const ANY_SPACE = FLAT | Space.region;
/** By LLVM's address space. Constant memory and buffers are views of global memory. */
const SPACES = [ANY_SPACE, Space.global, Space.region, Space.local, Space.global, Space.private];
const BASE_OPERANDS = ['addr', 'vaddr', 'saddr', 'sbase', 'srsrc', 'soffset'];

interface Extent {
  readonly start: number;
  readonly end: number;
}

/** Bytes relative to the base operands. */
export interface Address {
  /** Equal for two accesses that add their offsets to the same operands in the same way. */
  readonly base: string;
  readonly operands: readonly MachineOperand[];
  readonly extents: readonly Extent[];
}

export interface MemoryAccess {
  /** `Space` bits. Memory that never changes is left out. */
  readonly loads: number;
  readonly stores: number;
  readonly address: Address | undefined;
  readonly locations: readonly MemoryLocation[];
}

/**
 * `certain`: the same base, and overlapping offsets. `possible`: nothing tells the addresses apart.
 * `ir-decides`: they point into different IR objects, such as two arguments, which overlap only if the caller lets them.
 */
export type Overlap = 'certain' | 'possible' | 'ir-decides';

export function memoryAccessOf(operation: ParsedInstr, target: Target): MemoryAccess | undefined {
  const { opcode, memory } = operation;
  if (!opcode.mayLoad && !opcode.mayStore) return undefined;
  const reachable = spacesOfOpcode(operation);
  // A transfer between two spaces often describes only one of them.
  const isDescribed = memory.length > 0 && !opcode.isLdsDma;
  const described = memory.reduce((spaces, operand) => spaces | spacesOf(operand), 0);
  const spaces = (isDescribed && described & reachable) || reachable;
  const isConstant = isDescribed && !opcode.mayStore && memory.every(isInvariant);
  if (isConstant) return undefined;
  const fillsLds =
    opcode.isLdsDma && !memory.some(({ stores, addressSpace }) => stores && addressSpace !== AddressSpace.local);
  return {
    loads: opcode.mayLoad ? spaces : 0,
    stores: !opcode.mayStore ? 0 : fillsLds && !copiesFromLds(opcode) ? Space.local : spaces,
    address: addressOf(operation, target),
    locations: memory.map((operand) => ({ operand, size: sizeOf(operand, operation, target) })),
  };
}

/** Undefined when the order of the two cannot matter. `isBaseStable`: no base register changes between them. */
export function overlapOf(
  a: MemoryAccess,
  b: MemoryAccess,
  isBaseStable: boolean,
  aa: AliasAnalysis,
): Overlap | undefined {
  const shared = sharedSpaces(a, b);
  if (shared === 0) return undefined;
  if (isBaseStable && a.address && a.address.base === b.address?.base) {
    return a.address.extents.some((own) => b.address!.extents.some((other) => intersect(own, other)))
      ? 'certain'
      : undefined;
  }
  if (!describes(a, shared) || !describes(b, shared)) return 'possible';
  const overlaps = a.locations.flatMap((own) =>
    b.locations.map((other) =>
      shared & spacesOf(own.operand) & spacesOf(other.operand) ? overlapOfLocations(own, other, aa) : undefined,
    ),
  );
  return (['certain', 'possible', 'ir-decides'] as const).find((overlap) => overlaps.includes(overlap));
}

/** "LDS", "global memory", ... */
export function nameOfSharedMemory(a: MemoryAccess, b: MemoryAccess): string {
  const names = {
    [Space.global]: 'global memory',
    [Space.local]: 'LDS',
    [Space.private]: 'scratch',
    [Space.region]: 'GDS',
  };
  return names[sharedSpaces(a, b) as keyof typeof names] ?? 'memory';
}

/** Volatile or atomic. */
export function isOrdered({ flags, ordering }: MemoryOperand): boolean {
  return ordering !== undefined || flags.some(({ text }) => text === 'volatile');
}

/** The immediate offset in bytes. */
export function byteOffsetOf(operation: ParsedInstr, target: Target): number | undefined {
  const offset = operation.immediate('offset');
  if (offset === undefined) return undefined;
  // llc prints some negative offsets as unsigned.
  return operation.opcode.isSMEM && target.generation < 8 ? offset * 4 : offset | 0;
}

/** Its offsets are swizzled or scaled, so they do not count bytes. */
export function hasIndirectOffsets(operation: ParsedInstr, target: Target): boolean {
  const [swizzle, scale] = target.generation >= 12 ? [CPol.swz, CPol.scaleOffset] : [CPol.swzBeforeGfx12, 0];
  const bits = operation.opcode.isMUBUF || operation.opcode.isMTBUF ? swizzle : scale;
  return (operation.immediate('swz') ?? 0) !== 0 || ((operation.immediate('cpol') ?? 0) & bits) !== 0;
}

export function baseOperandsOf(operation: ParsedInstr): MachineOperand[] {
  return BASE_OPERANDS.flatMap((name) => operation.named(name) ?? []);
}

function sharedSpaces(a: MemoryAccess, b: MemoryAccess): number {
  return (a.stores & (b.loads | b.stores)) | (a.loads & b.stores);
}

function spacesOfOpcode(operation: ParsedInstr): number {
  const { opcode } = operation;
  if (opcode.isDS) return operation.immediate('gds') || opcode.isGWS ? Space.region : Space.local;
  if (opcode.isLDSDIR) return Space.local;
  if (opcode.isLdsDma) return opcode.isFlatGlobal ? Space.global | Space.local : FLAT;
  if (opcode.isFlatScratch) return Space.private;
  if (opcode.isFlatGlobal || opcode.isImage) return Space.global;
  if (opcode.isMUBUF || opcode.isMTBUF || opcode.isSMEM) return Space.global | Space.private;
  return opcode.isFLAT ? FLAT : ANY_SPACE;
}

function isInvariant({ flags, pointer }: MemoryOperand): boolean {
  const isPool = pointer?.kind === 'word' && ['constant-pool', 'got', 'jump-table'].includes(pointer.text);
  return isPool || flags.some(({ text }) => text === 'invariant');
}

function addressOf(operation: ParsedInstr, target: Target): Address | undefined {
  const { opcode } = operation;
  const operands = baseOperandsOf(operation);
  if (operands.length === 0 || opcode.isLdsDma || opcode.isImage || hasIndirectOffsets(operation, target)) {
    return undefined;
  }
  const extents =
    opcode.isDS && operation.named('offset0') ? pairedExtents(operation, target) : extentOf(operation, target);
  const base = [addressingOf(opcode), ...operands.map(valueKeyOf)].join();
  return extents && { base, operands, extents };
}

/** One register is an offset in one buffer mode and an index in another. */
function addressingOf({ isDS, isFlatScratch, isFLAT, forms }: Opcode): string {
  return isDS ? 'ds' : isFlatScratch ? 'scratch' : isFLAT ? 'flat' : (forms.buffer?.addressing ?? '');
}

function extentOf(operation: ParsedInstr, target: Target): Extent[] | undefined {
  const { memory, opcode } = operation;
  const start = byteOffsetOf(operation, target);
  // A format in the resource decides how many bytes are touched.
  if (start === undefined || opcode.forms.buffer?.hasFormat) return undefined;
  const bits = (memory.length === 1 ? memory[0]!.bits : undefined) ?? dataBitsOf(opcode, target);
  return bits ? [{ start, end: start + Math.ceil(bits / 8) }] : undefined;
}

function pairedExtents(operation: ParsedInstr, target: Target): Extent[] | undefined {
  const { opcode } = operation;
  const [first, second] = [operation.immediate('offset0'), operation.immediate('offset1')];
  const bits = dataBitsOf(opcode, target);
  if (first === undefined || second === undefined || !bits) return undefined;
  const size = bits / (opcode.operandIndex('data0') < 0 ? 16 : 8);
  const stride = hasStride64(opcode) ? size * 64 : size;
  return [first, second].map((offset) => ({ start: offset * stride, end: offset * stride + size }));
}

/** The width of the data register, which no access exceeds. */
function dataBitsOf(opcode: Opcode, target: Target): number | undefined {
  const index = ['data0', 'vdata', 'sdata', 'vdst', 'sdst']
    .map((name) => opcode.operandIndex(name))
    .find((at) => at >= 0);
  return index === undefined ? undefined : target.classOf(opcode.operands[index]!)?.bits;
}

function spacesOf({ addressSpace }: MemoryOperand): number {
  return SPACES[addressSpace] ?? Space.global;
}

/** Its memory operands cover all of `spaces`. */
function describes({ locations }: MemoryAccess, spaces: number): boolean {
  return locations.reduce((left, { operand }) => left & ~spacesOf(operand), spaces) === 0;
}

function sizeOf({ bits, addressSpace }: MemoryOperand, operation: ParsedInstr, target: Target): number | undefined {
  if (bits === undefined) return undefined;
  if (!operation.opcode.isLdsDma || addressSpace !== AddressSpace.local || operation.named('vdst'))
    return Math.ceil(bits / 8);
  // All lanes store side by side from M0 plus the offset, 1 or 4 dwords each, whatever size the operand gives.
  const isWide = operation.memory.some((each) => (each.bits ?? Infinity) > 32);
  return Math.max(operation.immediate('offset') ?? 0, 0) + target.waveSize * (isWide ? 16 : 4);
}

function overlapOfLocations(a: MemoryLocation, b: MemoryLocation, aa: AliasAnalysis): Overlap | undefined {
  const result = aa.alias(a, b);
  if (result.kind === 'MayAlias') return result.objects === 'different' ? 'ir-decides' : 'possible';
  if (![a, b].some(({ operand }) => operand.addressSpace === AddressSpace.bufferResource)) {
    return result.kind === 'MustAlias' ? 'certain' : undefined;
  }
  // The operand names the resource but not the offset into it. llc compares the two as addresses all the same.
  if (aa.alias({ ...a, size: undefined }, { ...b, size: undefined }).kind === 'NoAlias') return undefined;
  return result.kind === 'MustAlias' ? 'possible' : 'ir-decides';
}

function intersect(a: Extent, b: Extent): boolean {
  return a.start < b.end && b.start < a.end;
}
