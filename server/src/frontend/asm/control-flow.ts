// Finds where each branch, jump and call of a function goes.
import { isInlineConstant } from '../../target/inline-constants.ts';
import { oneOf, type OpcodeName } from '../../target/names.ts';
import { isGetPc } from '../../target/opcode-lists.ts';
import type { Opcode } from '../../target/opcode.ts';
import { Register } from '../../target/register.ts';
import type { Target } from '../../target/target.ts';
import type { Span } from '../../text/source.ts';
import { isSourceType } from './constants.ts';
import { namesIn } from './declarations.ts';
import type { ExpandedFile } from './expander.ts';
import { branchDistanceOf, INSTRUCTION_WORD, labelOf, type FunctionCut } from './functions.ts';
import type { MCInst } from './mc-inst.ts';
import type { AsmProblem, Statement } from './statement.ts';

/** An instruction, or what stands in the place of one that could not be read. */
export interface Node {
  readonly statement: Statement;
  /** Those directly above it. */
  readonly labels: readonly Statement[];
  readonly inst: MCInst | undefined;
  /** Known also for some instructions that could not be read. */
  readonly opcode: Opcode | undefined;
}

export interface Transfer {
  /** Indices of nodes; their count stands for the function's end. */
  readonly targets: readonly number[];
  readonly fallsThrough: boolean;
  /** It may go elsewhere too. */
  readonly isOpen?: boolean;
  /** What MIR would have in the place of the instruction's own opcode. */
  readonly opcode?: OpcodeName;
}

/** How far above a jump its S_GETPC_B64 is looked for. */
const LONGEST_SEQUENCE = 16;
const isAdd = oneOf('S_ADD_I32 S_ADD_U32 S_ADD_U64');
const isSub = oneOf('S_SUB_I32 S_SUB_U32 S_SUB_U64');

export class ControlFlow {
  /** By the node's index, for those that end a block. */
  readonly transfers = new Map<number, Transfer>();
  readonly problems: AsmProblem[] = [];
  /** A distance is written as a number, which any new instruction may make wrong. */
  hasFixedDistances = false;
  /** The statements before which a new instruction would come between S_GETPC_B64 and an offset from it. */
  readonly pcRelative = new Set<Statement>();
  /** Those that a branch or an address names. */
  readonly namedLabels = new Set<Statement>();
  private readonly file: ExpandedFile;
  private readonly cut: FunctionCut;
  private readonly nodes: readonly Node[];
  private readonly target: Target;
  private readonly nodeOfLabel = new Map<Statement, number>();
  /** Labels whose address is used as a value. */
  private readonly taken = new Set<number>();
  private readonly entryLabel: Statement | undefined;
  private addresses: { of: number[]; nodes: Map<number, number> } | undefined;

  constructor(file: ExpandedFile, cut: FunctionCut, nodes: readonly Node[], target: Target) {
    this.file = file;
    this.cut = cut;
    this.nodes = nodes;
    this.target = target;
    for (const statement of cut.statements)
      if (statement.kind === 'label') this.nodeOfLabel.set(statement, nodes.length);
    nodes.forEach(({ labels }, at) => labels.forEach((label) => this.nodeOfLabel.set(label, at)));
    // A function's own address serves to call it.
    if (cut.name !== '' && file.declarations.functions.has(cut.name)) this.entryLabel = cut.statements[0];
    for (const [label, at] of this.nodeOfLabel)
      if (label !== this.entryLabel && file.declarations.namesInData.has(label.name)) this.taken.add(at);

    const indirect: number[] = [];
    const returnSites: number[] = [];
    nodes.forEach(({ opcode, inst }, at) => {
      if (opcode?.operands.some(({ type }) => type === 'pc-relative')) {
        if (this.readDirect(at)) returnSites.push(at + 1);
      } else if (inst && (opcode!.isIndirectBranch || opcode!.isCall)) indirect.push(at);
      else if (opcode?.isBarrier) this.transfers.set(at, { targets: [], fallsThrough: false });
      else if (opcode?.isBranch) this.giveUp(at, 'Where this branch goes is not known');
      else if (inst) this.readAddresses(at);
    });
    // Calls first: a jump may return to any of them.
    for (const at of indirect) if (nodes[at]!.opcode!.isCall && this.readCall(at)) returnSites.push(at + 1);
    for (const at of indirect) if (!nodes[at]!.opcode!.isCall) this.readJump(at, returnSites);
    this.reportUnreached();
  }

  /** Code that only its address leads to is entered in a state that we do not know. */
  private reportUnreached(): void {
    const reached = new Set([...this.transfers.values()].flatMap(({ targets }) => targets));
    for (const at of this.taken) {
      const { statement, inst } = this.nodes[at] ?? {};
      if (!inst || reached.has(at) || this.transfers.get(at - 1)?.fallsThrough !== false) continue;
      const message =
        "No branch leads here, so this code's waits are not checked; give it a .type NAME,@function if it is one";
      this.problems.push({ kind: 'unevaluated', message, place: statement!, span: statement! });
    }
  }

  /** True for a call of a label within the function, which is followed like a branch. */
  private readDirect(at: number): boolean {
    const { statement, inst, opcode } = this.nodes[at]!;
    const { isCall, isBarrier } = opcode!;
    const operand = inst?.operands[inst.form.opcode.operands.findIndex(({ type }) => type === 'pc-relative')];
    const value = operand?.value;
    const label = typeof value === 'string' ? labelOf(this.file, value, statement) : undefined;
    if (label) this.namedLabels.add(label);
    const to =
      typeof value === 'number'
        ? this.nodeAtDistance(at, branchDistanceOf(value))
        : label && this.nodeOfLabel.get(label);
    if (isCall && (label ? to === undefined || label === this.entryLabel : to === undefined)) return false;
    if (to !== undefined)
      this.transfers.set(at, {
        targets: [to],
        fallsThrough: !isBarrier && !isCall,
        ...(isCall && { opcode: 'S_BRANCH' }),
      });
    else if (!operand) this.transfers.set(at, { targets: [], fallsThrough: !isBarrier, isOpen: true });
    else
      this.giveUp(
        at,
        `'${statement.text.slice(operand.start, operand.end)}' is not a branch target in this function`,
        operand,
      );
    return isCall;
  }

  private readAddresses(at: number): void {
    const { inst, statement } = this.nodes[at]!;
    for (const { value, start, end } of inst!.operands) {
      if (typeof value !== 'string') continue;
      for (const name of namesIn(value)) {
        const label = labelOf(this.file, name, statement);
        const to = label && label !== this.entryLabel ? this.nodeOfLabel.get(label) : undefined;
        if (to !== undefined && !this.isPcBase(to)) this.taken.add(to);
        if (label) this.namedLabels.add(label);
        const isKnown = label || name === '.' || value.includes('@') || this.file.symbols.assignments.has(name);
        const message = `${name} is not defined, so it is read as an address that the linker fills in`;
        if (!isKnown) this.problems.push({ kind: 'unevaluated', message, place: statement, span: { start, end } });
      }
      const base = this.getPcAbove(at);
      for (let each = (base ?? at) + 1; each <= at; each++) this.pcRelative.add(this.nodes[each]!.statement);
    }
    const distance = this.distanceAddedAt(at);
    if (distance !== undefined) this.hasFixedDistances = true;
  }

  /** The label in `target - base`. */
  private isPcBase(at: number): boolean {
    return this.getPcAbove(at) === at - 1;
  }

  private getPcAbove(at: number): number | undefined {
    for (let above = at - 1; above >= Math.max(0, at - LONGEST_SEQUENCE); above--) {
      const { opcode } = this.nodes[above]!;
      if (opcode && isGetPc(opcode)) return above;
      if (!opcode || opcode.isBranch || opcode.isCall || opcode.isBarrier) break;
    }
    return undefined;
  }

  /** For `s_add_u32 s0, s0, 24` below `s_getpc_b64 s[0:1]`, that number. */
  private distanceAddedAt(at: number): number | undefined {
    const { opcode, inst } = this.nodes[at]!;
    const base = opcode && (isAdd(opcode) || isSub(opcode)) ? this.getPcAbove(at) : undefined;
    if (base === undefined || !inst) return undefined;
    const pc = this.nodes[base]!.inst?.operands[0]!.value;
    const sources = inst.operands.slice(1).map(({ value }) => value);
    const isOfPc =
      pc instanceof Register && sources.some((value) => value instanceof Register && value.firstUnit === pc.firstUnit);
    const distance = sources.find((value) => typeof value === 'number');
    return isOfPc && distance !== undefined ? distance * (isSub(opcode!) ? -1 : 1) : undefined;
  }

  /** Where a long branch goes: `outside` for the address of anything else, and undefined if the code above does not tell. */
  private destinationOf(at: number): number | 'outside' | undefined {
    const { inst, statement } = this.nodes[at]!;
    const source = inst!.operands.at(-1)!.value;
    const base = source instanceof Register ? this.getPcAbove(at) : at;
    if (base === undefined || (base < at && this.nodes[base]!.inst?.operands[0]!.value !== source)) return undefined;
    const named = new Set<number | 'outside' | undefined>();
    for (let each = Math.min(base + 1, at); each <= at; each++) {
      const distance = this.distanceAddedAt(each);
      if (distance !== undefined)
        named.add(this.nodeAtDistance(base + 1, distance) || (this.file.isListing ? 'outside' : undefined));
      const names = this.nodes[each]!.inst?.operands.flatMap(({ value }) =>
        typeof value === 'string' ? namesIn(value) : [],
      );
      for (const name of names ?? []) {
        const label = labelOf(this.file, name, statement);
        const to = label && label !== this.entryLabel ? this.nodeOfLabel.get(label) : undefined;
        if (to !== base + 1) named.add(to ?? 'outside');
      }
      // A load takes the address from a table.
      if (this.nodes[each]!.opcode?.mayLoad) return undefined;
    }
    return named.size === 1 ? [...named][0] : undefined;
  }

  /** True if it may call a label within the function. */
  private readCall(at: number): boolean {
    const to = this.destinationOf(at);
    const targets = typeof to === 'number' ? [to] : to === 'outside' ? [] : [...this.taken];
    if (targets.length > 0) this.transfers.set(at, { targets, fallsThrough: to === undefined, opcode: 'S_SETPC_B64' });
    return targets.length > 0;
  }

  private readJump(at: number, returnSites: readonly number[]): void {
    const to = this.destinationOf(at);
    const source = this.nodes[at]!.inst!.operands.at(-1)!.value;
    const isReturnAddress = source instanceof Register && source.name === 'sgpr30_sgpr31';
    const isKernel = this.cut.descriptor !== undefined || this.nodes.some(({ opcode }) => opcode?.name === 'S_ENDPGM');
    const leave = (opcode: OpcodeName): unknown => this.transfers.set(at, { targets: [], fallsThrough: false, opcode });
    const targets = typeof to === 'number' ? [to] : [...new Set([...this.taken, ...returnSites])];
    if (typeof to !== 'number' && isReturnAddress && returnSites.length === 0 && !this.cut.descriptor)
      leave('S_SETPC_B64_return');
    else if (to !== 'outside' && targets.length > 0) this.transfers.set(at, { targets, fallsThrough: false });
    else if (!isKernel && source instanceof Register) leave('SI_TCRETURN');
    else this.giveUp(at, 'Where this jump goes is not known');
  }

  private giveUp(at: number, reason: string, span?: Span): void {
    const { statement, opcode } = this.nodes[at]!;
    const message = `${reason}, so the code that it leads to is not checked against the code above it`;
    this.problems.push({ kind: 'unevaluated', message, place: statement, span: span ?? statement });
    this.transfers.set(at, { targets: [], fallsThrough: !opcode!.isBarrier, isOpen: true });
  }

  /** The node that starts this many bytes from another. */
  private nodeAtDistance(from: number, distance: number): number | undefined {
    this.hasFixedDistances = true;
    const addresses = (this.addresses ??= this.findAddresses());
    return addresses.nodes.get(addresses.of[from]! + distance);
  }

  /** A listing has them. Otherwise sizes are added up, and a gap of unknown size puts what follows out of reach. */
  private findAddresses(): { of: number[]; nodes: Map<number, number> } {
    let next = 0;
    const of = this.nodes.map(({ statement, inst }) => {
      const address = statement.source.address ?? next;
      next = address + (inst ? sizeOf(inst, this.target) : 2 ** 32);
      return address;
    });
    of.push(next);
    return { of, nodes: new Map(of.map((address, at) => [address, at])) };
  }
}

function sizeOf({ form: { opcode }, operands }: MCInst, target: Target): number {
  const hasLiteral = opcode.operands.some(({ type }, position) => {
    const { value } = operands[position]!;
    if (!isSourceType(type) || type.startsWith('kimm') || value instanceof Register || value === undefined)
      return false;
    return typeof value === 'string' || !isInlineConstant(value, type, target);
  });
  return opcode.size + (hasLiteral ? INSTRUCTION_WORD : 0);
}
