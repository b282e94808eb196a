import { FunctionBuilder } from '../../mir/function-builder.ts';
import type { MachineBasicBlock, MachineInstr } from '../../mir/machine-function.ts';
import type { ParsedInstr } from '../../mir/parsed-instr.ts';
import type { Label, LiveInList, SuccessorList, SyntaxCode } from '../../mir/statements.ts';
import type { Span } from '../../text/source.ts';
import { indentOfBody, LineTally, readBodyLines } from './body-lines.ts';
import type { FunctionText } from './function-text.ts';
import type { Line, LineReader } from './line-reader.ts';
import { MirFunction } from './mir-function.ts';
import { MirOrigin } from './origin.ts';

/** Groups a body's lines into blocks and bundles, and links the blocks. Supersedes `previous`. */
export function buildFunction(text: FunctionText, reader: LineReader, previous?: MirFunction): MirFunction {
  const lines = readBodyLines(text, reader);
  const origin = new MirOrigin(text.lines);
  const builder = new FunctionBuilder(origin, origin.bundleEnds);
  const tally = new LineTally();
  const statements = new StatementReader(text, builder);
  lines.forEach((line, index) => {
    tally.count(line, 1);
    statements.addLine(line, text.body.start + index);
  });
  statements.closeBundle();
  const code = builder.finish(previous);
  previous?.supersede();
  return new MirFunction(text, reader, { builder, origin, lines, tally }, code);
}

/** Adds what lines hold to a builder. */
export class StatementReader {
  private readonly builder: FunctionBuilder;
  private readonly text: FunctionText;
  private block: MachineBasicBlock | undefined;
  /** The block's last instruction so far. */
  private above: MachineInstr | undefined;
  private bundle: MachineInstr | undefined;
  /** Braces that were opened inside a bundle: their `}` is not a second error. */
  private nestedBraces = 0;

  constructor(text: FunctionText, builder: FunctionBuilder) {
    this.builder = builder;
    this.text = text;
  }

  /** Whether the next line is in a block, and in no bundle. */
  get isAtTopLevel(): boolean {
    return this.block !== undefined && this.bundle === undefined;
  }

  /** Goes on in the middle of a block, for which `block` stands. */
  resume(block: MachineBasicBlock, above: MachineInstr | undefined): void {
    this.block = block;
    this.above = above;
  }

  addLine({ statements, error }: Line, line: number): void {
    // Left of the body's indentation, `#` is YAML's comment.
    if (error && !this.isYamlComment(line)) this.builder.addError(line, error);
    for (let index = 0; index < statements.length; index++) {
      const statement = statements[index]!;
      if (statement.kind === 'label') this.addLabel(statement, line);
      const block = this.block ?? this.addUnlabelledBlock(statement, line);
      block.lastLine = line;
      if (statement.kind === 'operation') this.addOperation(statement, line);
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
    this.builder.addError(line, { code, message, start, end });
  }

  private isYamlComment(line: number): boolean {
    const column = /^[ \t]*#/.exec(this.text.lines[line]!)?.[0].length;
    return column !== undefined && (column === 1 || column <= indentOfBody(this.text));
  }

  private addLabel(label: Label, line: number): void {
    this.closeBundle();
    this.resume(this.builder.addBlock(label, line), undefined);
  }

  private addUnlabelledBlock(statement: Span, line: number): MachineBasicBlock {
    if (!this.text.info.isExcerpt)
      this.fail(line, 'syntax-error', "A function's body starts with a label, such as 'bb.0:'", statement);
    return (this.block = this.builder.addBlock(undefined, line));
  }

  private addOperation(operation: ParsedInstr, line: number): void {
    const instruction = this.builder.addInstruction(operation, line, this.builder.origin, this.bundle);
    this.above = instruction;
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
      this.builder.bundleEnds.set(this.bundle, line);
      this.bundle = undefined;
    }
  }

  private addList(list: SuccessorList | LiveInList, block: MachineBasicBlock, line: number): void {
    if (list.kind === 'successors') block.successorLists.push({ line, item: list });
    else block.liveInLists.push({ line, item: list });
    if (list.isBroken) block.isBroken = true;
    // A broken line above it may not be an instruction at all.
    if (this.above && !this.above.operation.isBroken) {
      this.fail(line, 'syntax-error', `'${list.kind}:' must come before the block's first instruction`, list);
    }
  }
}
