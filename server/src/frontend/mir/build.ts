import type { Span } from '../../text/source.ts';
import type { Label, LineError, SuccessorList, SyntaxCode } from './tree.ts';
import { readBodyLines } from './body-lines.ts';
import { linkFunction, type Links } from '../../mir/edges.ts';
import type { Line, LineReader, LiveInList } from './line-reader.ts';
import { MachineBasicBlock, MachineInstr, type FunctionText, MachineFunction } from '../../mir/machine-function.ts';
import type { ParsedInstr } from '../../mir/parsed-instr.ts';
import { cutSegments } from '../../mir/segments.ts';
import { Tally } from '../../mir/tally.ts';

/** Groups a body's lines into blocks and bundles, and links the blocks. */
export function buildFunction(text: FunctionText, reader: LineReader, previous?: MachineFunction): MachineFunction {
  const bodyLines = readBodyLines(text, reader, previous);
  const builder = new BlockBuilder(text);
  bodyLines.forEach((line, index) => builder.addLine(line, text.body.start + index));
  builder.closeBundle();

  const { blocks, blockByNumber, instructions, bundleEnds, tally, errors } = builder;
  cutSegments(blocks, instructions, previous);
  const parts = { reader, bodyLines, blocks, blockByNumber, instructions, bundleEnds, tally };
  return assemble(text, parts, linkFunction(blocks, blockByNumber, errors));
}

type Parts = Pick<
  MachineFunction,
  'reader' | 'bodyLines' | 'blocks' | 'blockByNumber' | 'instructions' | 'bundleEnds' | 'tally'
>;

/** Every version comes from this one literal: a second layout would make V8 throw away the code of every rule. */
export function assemble(text: FunctionText, parts: Parts, { errors, hasUnknownEdges, shape }: Links): MachineFunction {
  const { lines, name, header, body, banner } = text;
  const { reader, bodyLines, blocks, blockByNumber, instructions, bundleEnds, tally } = parts;
  const { opcodes, hasVirtualRegisters, hasOperandsInWords, hasBlockComments, leastIndent } = tally.summary();
  // prettier-ignore
  return new MachineFunction({
    lines, name, header, body, banner, reader, bodyLines, blocks, blockByNumber, instructions, bundleEnds, tally, errors,
    hasUnknownEdges, shape, opcodes, hasVirtualRegisters, hasOperandsInWords, hasBlockComments, leastIndent,
  });
}

class BlockBuilder {
  readonly blocks: MachineBasicBlock[] = [];
  readonly blockByNumber = new Map<number, MachineBasicBlock>();
  readonly instructions: MachineInstr[] = [];
  readonly bundleEnds = new Map<MachineInstr, number>();
  readonly errors = new Map<number, LineError>();
  readonly tally = new Tally();
  private readonly text: FunctionText;
  private block: MachineBasicBlock | undefined;
  private bundle: MachineInstr | undefined;
  /** Braces that were opened inside a bundle: their `}` is no second error. */
  private nestedBraces = 0;

  constructor(text: FunctionText) {
    this.text = text;
  }

  addLine(parsed: Line, line: number): void {
    const { statements, error } = parsed;
    this.tally.count(parsed, 1);
    // Left of the body's indentation, `#` is YAML's comment.
    if (error && !this.isYamlComment(line)) this.errors.set(line, error);
    for (const statement of statements) {
      if (statement.kind === 'label') this.addLabel(statement, line);
      const block = this.block ?? this.addUnlabelledBlock(statement, line);
      block.lastLine = line;
      if (statement.kind === 'operation') this.addOperation(statement, block, line);
      else if (statement.kind === 'bundle-end') this.addBundleEnd(statement, line);
      else if (statement.kind !== 'label') this.addList(statement, block, line);
    }
  }

  closeBundle(): void {
    const { bundle } = this;
    if (bundle) this.fail(bundle.line, 'bundle-syntax', "This bundle has no closing '}'", bundle.operation.opcodeWord);
    this.bundle = undefined;
    this.nestedBraces = 0;
  }

  private fail(line: number, code: SyntaxCode, message: string, { start, end }: Span): void {
    if (!this.errors.has(line)) this.errors.set(line, { code, message, start, end });
  }

  private isYamlComment(line: number): boolean {
    const column = /^[ \t]*#/.exec(this.text.lines[line]!)?.[0].length;
    if (column === undefined) return false;
    const { lines, body } = this.text;
    let first = body.start;
    while (first < line && lines[first]!.trim() === '') first++;
    return column === 1 || column <= lines[first]!.search(/\S/);
  }

  private addLabel(label: Label, line: number): void {
    this.closeBundle();
    const block = this.addBlock(label, line);
    if (label.number === undefined) return;
    if (!this.blockByNumber.has(label.number)) this.blockByNumber.set(label.number, block);
    else this.fail(line, 'duplicate-block', `There is a block ${block.name} already`, label);
  }

  private addUnlabelledBlock(statement: Span, line: number): MachineBasicBlock {
    if (!this.text.header.isExcerpt)
      this.fail(line, 'syntax-error', "A function's body starts with a label, such as 'bb.0:'", statement);
    return this.addBlock(undefined, line);
  }

  private addBlock(label: Label | undefined, line: number): MachineBasicBlock {
    const block = new MachineBasicBlock(this.blocks.length, label, line);
    if (this.block) this.block.next = block;
    this.blocks.push(block);
    return (this.block = block);
  }

  private addOperation(operation: ParsedInstr, block: MachineBasicBlock, line: number): void {
    const instruction = new MachineInstr(operation, block, line, this.bundle);
    block.instructions.push(instruction);
    this.instructions.push(instruction);
    if (operation.isTerminatorOrRef) block.terminatorsAndRefs.push(instruction);
    if (operation.partial) block.isBroken = true;
    if (!operation.opensBundle) return;
    if (!this.bundle) this.bundle = instruction;
    else {
      this.fail(line, 'bundle-syntax', 'A bundle cannot hold another bundle', operation.opcodeWord);
      this.nestedBraces++;
    }
  }

  private addBundleEnd(brace: Span, line: number): void {
    if (this.nestedBraces > 0) this.nestedBraces--;
    else if (!this.bundle) this.fail(line, 'bundle-syntax', "This '}' closes no bundle", brace);
    else {
      this.bundleEnds.set(this.bundle, line);
      this.bundle = undefined;
    }
  }

  private addList(list: SuccessorList | LiveInList, block: MachineBasicBlock, line: number): void {
    if (list.kind === 'successors') block.successorLists.push({ line, item: list });
    else block.liveInLists.push({ line, item: list });
    if (list.isBroken) block.isBroken = true;
    // A broken line above it may be no instruction at all.
    if (block.instructions.length > 0 && !block.instructions.at(-1)!.operation.isBroken) {
      this.fail(line, 'syntax-error', `'${list.kind}:' must come before the block's first instruction`, list);
    }
  }
}
