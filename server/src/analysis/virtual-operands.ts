// Where each virtual register is named. Its lists hold what most questions need, since to reach an operand through its
// instruction costs four cache misses.
import type { MachineBasicBlock, MachineInstr } from '../mir/machine-function.ts';
import { RegisterFlag, type VirtualOperand } from '../mir/operand.ts';
import { commonEnds, replaceItems } from '../text/line-list.ts';
import { NewEntries, NO_ENTRY, UseDefLists } from './use-def-lists.ts';

/** What the operands of one register say together. */
export interface OperandSummary {
  className: string | undefined;
  type: string | undefined;
  isUncertain: boolean;
  defCount: number;
  partialDefCount: number;
  startCount: number;
  isLocal: boolean;
  isLiveFromFirstDef: boolean;
}

/** The low bits of an entry's detail. The others hold the operand's index. */
const DEF = 1;
const USE = 2;
const PARTIAL = 4;
const UNDEF = 8;
const HAS_CLASS = 16;
const HAS_TYPE = 32;
/** It is in a PHI or a bundle, or a debug instruction's result. */
const IRREGULAR = 64;
/** A name on a broken line: neither a definition nor a use. */
const BROKEN = 128;
/** `killed` or `dead` */
const ENDS = 256;
const INDEX_SHIFT = 9;

const KINDS = { defs: DEF, uses: USE, occurrences: DEF | USE } as const;

export type OperandKind = keyof typeof KINDS;

/** Registers go by their ids. */
export class VirtualOperands {
  /** Positions index `instructions`. */
  readonly lists = new UseDefLists();
  private readonly instructions: MachineInstr[] = [];

  /** Calls `remove` for each name that is gone, and `add` for each new one. */
  update(instructions: readonly MachineInstr[], remove: (id: number) => void, add: (name: string) => number): void {
    const old = this.instructions;
    const { prefix, suffix } = commonEnds(old, instructions);
    const fresh = instructions.slice(prefix, instructions.length - suffix);
    this.lists.forEachBetween(prefix, old.length - suffix, remove);
    const added = new NewEntries();
    fresh.forEach(({ operation, opcode, bundle }, offset) => {
      const position = prefix + offset;
      if (operation.partial) for (const name of operation.partial.virtualNames) added.add(add(name), position, BROKEN);
      if (!operation.hasVirtualRegisters) return;
      const { operands } = operation;
      for (let index = 0; index < operands.length; index++) {
        const operand = operands[index]!;
        if (operand.kind !== 'virtual') continue;
        const isIrregular = bundle !== undefined || opcode.isPhi || (opcode.isDebug && operand.isDef);
        added.add(
          add(operand.name),
          position,
          (index << INDEX_SHIFT) | (isIrregular ? IRREGULAR : 0) | bitsOf(operand),
        );
      }
    });
    this.lists.replace(prefix, old.length - suffix, instructions.length - old.length, added);
    replaceItems(old, prefix, old.length - suffix, fresh);
  }

  summarize(id: number, summary: OperandSummary, declaredClass: string | undefined): void {
    const { lists } = this;
    const first = lists.first(id);
    summary.className = declaredClass;
    summary.type = undefined;
    summary.defCount = summary.partialDefCount = summary.startCount = 0;
    summary.isLocal = this.isInOneBlock(id);
    // An end at the last instruction of a local register comes after all reads.
    const harmlessEnd = summary.isLocal && first !== NO_ENTRY ? lists.positionOf(lists.last(id)) : -1;
    let all = 0;
    for (let entry = first; entry !== NO_ENTRY; entry = lists.next(entry)) {
      const detail = lists.detailOf(entry);
      const isPartialDef = (detail & (DEF | PARTIAL)) === (DEF | PARTIAL);
      const mayRead = (detail & DEF) === 0 || (isPartialDef && (detail & UNDEF) === 0);
      all |= mayRead && lists.positionOf(entry) === lists.positionOf(first) ? detail | IRREGULAR : detail;
      if (detail & ENDS && lists.positionOf(entry) !== harmlessEnd) all |= IRREGULAR;
      if (detail & HAS_CLASS) summary.className ??= this.operandAt(entry).registerClass!.text;
      if (detail & HAS_TYPE) summary.type ??= this.operandAt(entry).type!.text;
      if (detail & DEF) summary.defCount++;
      if (isPartialDef) summary.partialDefCount++;
      if (!mayRead) summary.startCount++;
    }
    summary.isUncertain = (all & BROKEN) !== 0;
    summary.isLiveFromFirstDef = (all & (DEF | IRREGULAR | BROKEN)) === DEF;
  }

  occurrencesOf(id: number, kind: OperandKind): { instruction: MachineInstr; operand: VirtualOperand }[] {
    const { lists } = this;
    const bits = KINDS[kind];
    const found = [];
    for (let entry = lists.first(id); entry !== NO_ENTRY; entry = lists.next(entry))
      if (lists.detailOf(entry) & bits)
        found.push({ instruction: this.instructionAt(entry), operand: this.operandAt(entry) });
    return found;
  }

  instructionsOf(id: number): MachineInstr[] {
    const found: MachineInstr[] = [];
    for (let entry = this.lists.first(id); entry !== NO_ENTRY; entry = this.lists.next(entry))
      if (found.at(-1) !== this.instructionAt(entry)) found.push(this.instructionAt(entry));
    return found;
  }

  blocksOf(id: number): MachineBasicBlock[] {
    const { lists } = this;
    const found: MachineBasicBlock[] = [];
    for (let entry = lists.first(id), end = 0; entry !== NO_ENTRY; entry = lists.next(entry)) {
      if (lists.positionOf(entry) < end) continue;
      const { block, index } = this.instructionAt(entry);
      found.push(block);
      end = lists.positionOf(entry) - index + block.segments.at(-1)!.end;
    }
    return found;
  }

  isInOneBlock(id: number): boolean {
    const first = this.lists.first(id);
    return first === NO_ENTRY || this.instructionAt(first).block === this.instructionAt(this.lists.last(id)).block;
  }

  private instructionAt(entry: number): MachineInstr {
    return this.instructions[this.lists.positionOf(entry)]!;
  }

  private operandAt(entry: number): VirtualOperand {
    return this.instructionAt(entry).operation.operands[this.lists.detailOf(entry) >> INDEX_SHIFT] as VirtualOperand;
  }
}

function bitsOf({ flags, suffixes }: VirtualOperand): number {
  const own =
    (flags & RegisterFlag.def ? DEF : USE) |
    (flags & RegisterFlag.undef ? UNDEF : 0) |
    (flags & (RegisterFlag.killed | RegisterFlag.dead) ? ENDS : 0);
  if (!suffixes) return own;
  const { subregister, registerClass, type } = suffixes;
  return own | (subregister ? PARTIAL : 0) | (registerClass ? HAS_CLASS : 0) | (type ? HAS_TYPE : 0);
}
