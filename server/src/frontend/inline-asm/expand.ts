// Makes the function that the GPU runs: each INLINEASM that can be read gives way to its instructions.
import { ExpandedFunction } from '../../mir/expanded-function.ts';
import { FunctionBuilder } from '../../mir/function-builder.ts';
import { inlineAsmBodyOf } from '../../mir/inline-asm.ts';
import {
  instructionsWith,
  type MachineBasicBlock,
  type MachineFunction,
  type MachineInstr,
} from '../../mir/machine-function.ts';
import type { InlineAsmProblem, ParsedInstr } from '../../mir/parsed-instr.ts';
import type { Target } from '../../target/target.ts';
import { AssembledBody } from './body.ts';
import { ExpandedOrigin } from './origin.ts';

/** Why an INLINEASM stays as it is. It is expanded for all of a function's GPUs or none, so that a fix serves them all. */
export function whyOpaque(asm: MachineInstr, targets: readonly Target[]): InlineAsmProblem | undefined {
  const bodies = targets.map((target) => inlineAsmBodyOf(asm.operation, target));
  const problem = bodies.find((body) => body.problem)?.problem;
  const span = asm.operation.spanOf(asm.operation.explicit[0] ?? asm.operation.opcodeWord);
  if (problem) return problem;
  if (new Set(bodies.map(({ instructions }) => instructions.length)).size > 1)
    return { message: "Its instructions differ between the file's GPUs", span };
  const { instructions, hasBranches } = bodies[0]!;
  if (asm.operation.opensBundle && instructions.length > 0) return { message: 'It opens a bundle', span };
  if (asm.bundle && (hasBranches || instructions.some(({ opensBundle }) => opensBundle)))
    return { message: 'It has a branch or a clause, and is in a bundle', span };
  return undefined;
}

/** Undefined when there is nothing to expand. Cached results stay valid for what is as it was in `previous`. */
export function expandInlineAsm(
  fn: MachineFunction,
  target: Target,
  targets: readonly Target[],
  previous: ExpandedFunction | undefined,
): ExpandedFunction | undefined {
  const bodies = new Map<MachineInstr, AssembledBody>();
  for (const asm of instructionsWith(fn, ({ isInlineAsm }) => isInlineAsm)) {
    const body = inlineAsmBodyOf(asm.operation, target);
    if (body instanceof AssembledBody && !whyOpaque(asm, targets)) bodies.set(asm, body);
  }
  return bodies.size === 0 ? undefined : new Expander(fn, bodies).expand(previous);
}

class Expander {
  private readonly fn: MachineFunction;
  private readonly bodies: ReadonlyMap<MachineInstr, AssembledBody>;
  private readonly origin = new ExpandedOrigin();
  private readonly builder = new FunctionBuilder(this.origin);
  /** Of the instructions that open a bundle. */
  private readonly copies = new Map<MachineInstr, MachineInstr>();
  private readonly writtenNumbers = new Map<number, number>();
  private freeNumber: number;
  private block!: MachineBasicBlock;

  constructor(fn: MachineFunction, bodies: ReadonlyMap<MachineInstr, AssembledBody>) {
    this.fn = fn;
    this.bodies = bodies;
    this.freeNumber = 1 + fn.blocks.reduce((most, { number }) => Math.max(most, number), 0);
  }

  expand(previous: ExpandedFunction | undefined): ExpandedFunction {
    const { fn, builder, origin } = this;
    for (const written of fn.blocks) {
      this.block = builder.addBlock(written.label, written.line);
      origin.blockStarts.set(this.block, (added) => fn.origin.insertAtStart(written, added));
      for (const list of written.liveInLists) this.block.liveInLists.push(list);
      for (const host of written.instructions) {
        const body = this.bodies.get(host);
        if (body) this.addBody(host, body);
        else this.add(host.operation, host, host);
      }
      for (const list of written.successorLists) this.block.successorLists.push(list);
      this.block.isBroken = written.isBroken;
    }
    return new ExpandedFunction(fn, builder.finish(previous), origin.hosts, this.writtenNumbers);
  }

  /** The string's branches cut the block. The edges of the pieces are inferred, but for those of the last. */
  private addBody(host: MachineInstr, body: AssembledBody): void {
    const first = this.freeNumber;
    let position = 0;
    for (const block of body.fn.blocks) {
      if (block.index > 0 || block.predecessors.length > 0) this.addPiece(host, first + block.number, block);
      for (const inner of block.instructions) {
        const operation = withBlocksFrom(first, body.instructions[position++]!);
        this.origin.inStrings.set(this.add(operation, host, inner), { body, inner });
      }
    }
    if (!body.hasBranches) return;
    this.freeNumber += body.fn.blocks.length + 1;
    if (this.block.instructions.at(-1)?.opcode.isTerminator) this.addPiece(host, this.freeNumber - 1, undefined);
  }

  private addPiece(host: MachineInstr, number: number, inner: MachineBasicBlock | undefined): void {
    const { name: outer, number: written } = host.block;
    const isNamed = inner !== undefined && inner.label!.end > 0;
    const name = `${outer} ${isNamed ? `at ${inner.name}` : 'within inline assembly'}`;
    const { start, end } = host.operation.opcodeWord;
    const label = { kind: 'label', name, number, irName: undefined, attributes: undefined, start, end } as const;
    this.block = this.builder.addBlock(label, host.line);
    this.origin.blockStarts.set(this.block, (added) => host.origin.insertAfter(host, added));
    this.writtenNumbers.set(number, written);
  }

  /** `own` is the host itself, or an instruction of its body. */
  private add(operation: ParsedInstr, host: MachineInstr, own: MachineInstr): MachineInstr {
    const { builder, origin, copies } = this;
    const header = own.bundle ?? host.bundle;
    const copy = builder.addInstruction(operation, host.line, origin, header && copies.get(header));
    origin.hosts.set(copy, host);
    if (!operation.opensBundle) return copy;
    copies.set(own, copy);
    builder.bundleEnds.set(copy, this.fn.bundleEnds.get(host) ?? host.line);
    return copy;
  }
}

function withBlocksFrom(first: number, operation: ParsedInstr): ParsedInstr {
  if (operation.blocks.length === 0) return operation;
  return operation.withOperands(
    operation.operands.map((each) => (each.kind === 'block' ? { ...each, number: first + each.number } : each)),
  );
}
