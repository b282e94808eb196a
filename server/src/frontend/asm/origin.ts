// Where an instruction of an assembly file is written, and how an edit of it is.
import type { MachineBasicBlock, MachineInstr, Origin } from '../../mir/machine-function.ts';
import type { MachineOperand } from '../../mir/operand.ts';
import type { ParsedInstr } from '../../mir/parsed-instr.ts';
import { getOrCreate } from '../../support/get-or-create.ts';
import type { OpcodeName } from '../../target/names.ts';
import { isCounterWait } from '../../target/waitcnt.ts';
import { shiftRange, type Range, type Span, type TextEdit } from '../../text/source.ts';
import {
  deleteInstruction,
  indentOf,
  insertAt,
  insertLinesAbove,
  insertLinesBelow,
  replaceSpan,
  topLineOf,
} from '../mir/lines.ts';
import type { Assembler } from './assembler.ts';
import { shownPlaceOf, shownRangeOf, type Expansion, type Place, type Statement } from './statement.ts';
import { paddingBetween, printInStyle, rewriteInStyle, hasSymbols } from './style.ts';
import { isHazardWait } from '../../target/padding.ts';

export interface OriginFacts {
  readonly fileLines: readonly string[];
  /** The line from which the function's lines count. A macro above it has negative ones. */
  readonly start: number;
  readonly isListing: boolean;
  readonly hasFixedDistances: boolean;
  /** Nothing may be inserted before these. */
  readonly pcRelative: ReadonlySet<Statement>;
}

/** Blank, a comment, or debug information. */
const INERT_LINE = /^\s*(?:$|;|\/\/|\.(?:loc|file|cfi_\w+)\s|\.Ltmp\d+:\s*$)/;

/** An edit that cannot be written so that it is right. The message completes "There is no fix:". */
export class EditRefused extends Error {}

/** The statements that an expansion hides behind a range. */
export const EXPANDED_AT = new WeakMap<Range, Statement>();

export class AsmOrigin implements Origin {
  readonly assembler: Assembler;
  /** Those that change a line that is assembled more than once. */
  readonly sharedEdits = new WeakSet<TextEdit>();
  /** Those that write a symbol's value in its place. */
  readonly evaluatingEdits = new WeakSet<TextEdit>();
  private readonly facts: OriginFacts;
  private readonly text: { readonly lines: readonly string[] };
  private readonly statements = new Map<MachineInstr, Statement>();
  private readonly ofExpansions = new Map<Expansion, Origin>();

  constructor(assembler: Assembler, facts: OriginFacts) {
    this.assembler = assembler;
    this.facts = facts;
    this.text = { lines: facts.fileLines };
  }

  get start(): number {
    return this.facts.start;
  }

  /** Its line can move as a whole, and lines can move past it: nothing beside it bears on what a line means. */
  hasOwnLine(instruction: MachineInstr): boolean {
    const statement = this.statementOf(instruction);
    const { isListing, hasFixedDistances, pcRelative, fileLines } = this.facts;
    const { line } = statement.source;
    if (isListing || hasFixedDistances || statement.expansion || pcRelative.has(statement)) return false;
    if (fileLines[line]!.search(/\S/) !== statement.start || /\/\*(?!.*\*\/)/.test(fileLines[line]!)) return false;
    const [above, below] = [instruction.previous, instruction.next].map((each) => each && each.line + this.start);
    const around = [...fileLines.slice((above ?? line) + 1, line), ...fileLines.slice(line + 1, below ?? line)];
    return around.every((text) => INERT_LINE.test(text));
  }

  requireOwnLine(instruction: MachineInstr): true {
    if (this.hasOwnLine(instruction)) return true;
    throw new EditRefused('a line that it would move is part of a macro, or stands beside a label or a directive');
  }

  /** For an expanded statement, this origin with its `callSite`. */
  of({ expansion }: Statement): Origin {
    if (!expansion) return this;
    return getOrCreate(this.ofExpansions, expansion, () =>
      Object.assign(Object.create(this) as Origin, { callSite: this.rangeOfPlace(expansion.site, expansion.site) }),
    );
  }

  record(instruction: MachineInstr, statement: Statement): MachineInstr {
    this.statements.set(instruction, statement);
    return instruction;
  }

  statementOf(instruction: MachineInstr): Statement {
    return this.statements.get(instruction)!;
  }

  rangeOf(instruction: MachineInstr, part: Span): Range {
    const statement = this.statementOf(instruction);
    const range = this.rangeOfPlace(statement, part);
    if (statement.expansion) EXPANDED_AT.set(range, statement);
    return range;
  }

  rangeOfPlace(place: Place, part: Span): Range {
    return shiftRange(shownRangeOf(place, part), -this.facts.start);
  }

  print(operation: ParsedInstr): string {
    return operation.text === '' ? printInStyle(operation, this.assembler, undefined) : operation.textOf(operation);
  }

  insertBefore(instruction: MachineInstr, added: readonly ParsedInstr[]): TextEdit {
    const statement = this.statementOf(instruction);
    this.requireResizable(statement);
    let place: Place = statement;
    // Above a call, it leaves the macro's other uses alone.
    while (place.expansion?.kind !== 'repeat' && place.expansion?.first === statement.index)
      place = place.expansion.site;
    const { line } = place.source;
    const [indent, texts] = this.linesFor(added, place, statement);
    const isFirst =
      place.start === place.text.search(/\S/) && place.source.text.search(/\S/) === indentOf(this.text, line).length;
    if (isFirst)
      return this.placed(
        insertLinesAbove(
          topLineOf(this.text, line),
          texts.map((text) => indent + text),
        ),
        place,
      );
    requireVerbatim(place);
    return this.placed(insertAt(line, place.start, texts.map((text) => `${text}\n${indent}`).join('')), place);
  }

  insertAfter(instruction: MachineInstr, added: readonly ParsedInstr[]): TextEdit {
    const statement = this.statementOf(instruction);
    const { next } = instruction;
    this.requireResizable(next && this.statementOf(next));
    let place: Place = statement;
    while (place.expansion?.kind !== 'repeat' && place.expansion?.end === statement.index + 1)
      place = place.expansion.site;
    const { line, text: code } = place.source;
    const [indent, texts] = this.linesFor(added, place, statement);
    const lines = texts.map((text) => indent + text);
    // A block comment may go on below the line.
    if (!this.text.lines[line]!.includes('/*', code.length))
      return this.placed(insertLinesBelow(this.text, line, lines), place);
    return this.placed(insertAt(line, code.length, lines.map((text) => `\n${text}`).join('')), place);
  }

  insertAtStart(block: MachineBasicBlock, added: readonly ParsedInstr[]): TextEdit {
    const [first] = block.instructions;
    if (!first) throw new EditRefused('the label has no instruction below it');
    return this.insertBefore(first, added);
  }

  remove(instruction: MachineInstr): TextEdit {
    const statement = this.statementOf(instruction);
    const { line } = statement.source;
    this.requireResizable(statement);
    // Another use may need it, and here it does no harm.
    if (isShared(statement) && (isCounterWait(instruction.opcode) || isHazardWait(instruction.opcode)))
      return this.placed(insertAt(shownPlaceOf(statement).source.line, 0, ''), shownPlaceOf(statement));
    requireOwn(statement);
    return this.placed(deleteInstruction(this.text, { line, operation: instruction.operation }), statement);
  }

  replace(instruction: MachineInstr, replacement: ParsedInstr): TextEdit {
    const statement = this.statementOf(instruction);
    const { operation } = instruction;
    const isSameSize = replacement.opcode.isSOPP && operation.opcode.isSOPP;
    if (!isSameSize || this.facts.isListing) this.requireResizable(statement);
    const isVerbatim = statement.text === statement.source.text && statement.source.file === undefined;
    const rewrite = (): TextEdit => {
      const text = rewriteInStyle(operation, replacement, this.assembler);
      const edit = this.placed(replaceSpan(statement.source.line, operation, text), statement);
      if (hasSymbols(operation, this.assembler)) this.evaluatingEdits.add(edit);
      return edit;
    };
    if (isVerbatim && !isShared(statement)) return rewrite();
    // Each use may have its own count, so only more waiting is right for all.
    const extra = paddingBetween(operation, replacement, this.assembler.target);
    if (!extra) throw refusalFor(statement);
    const hasNumbersOnly = /^\s*\w+(?:[\s,&]|null|\w+\(\d+\)|\b\d\w*)*$/.test(statement.text.slice(statement.start));
    return isVerbatim && hasNumbersOnly ? rewrite() : this.insertBefore(instruction, [extra]);
  }

  replaceOpcode(instruction: MachineInstr, name: OpcodeName): TextEdit {
    const { operation } = instruction;
    return this.replace(instruction, operation.changed(operation.explicit, this.assembler.target.isa.opcode(name)));
  }

  replaceOperand(instruction: MachineInstr, old: MachineOperand, replacement: MachineOperand): TextEdit {
    const { operation } = instruction;
    const operands = operation.explicit.map((each) => (each === old ? replacement : each));
    return this.replace(instruction, operation.changed(operands));
  }

  private requireResizable(before: Statement | undefined): void {
    const { isListing, hasFixedDistances, pcRelative } = this.facts;
    if (isListing) throw new EditRefused('this is a listing');
    if (hasFixedDistances)
      throw new EditRefused('the function has a branch or an address that counts bytes; use labels');
    if (before && pcRelative.has(before)) throw new EditRefused('it would change the distance from s_getpc_b64');
  }

  private linesFor(
    added: readonly ParsedInstr[],
    place: Place,
    neighbour: Statement,
  ): [indent: string, texts: string[]] {
    // Other uses have other registers.
    const isGeneral = ({ sources, results }: ParsedInstr): boolean =>
      [...sources, ...results].every(({ register }) => !/^(?:[vas]gpr|ttmp)$/.test(register.family));
    if (place.source.file !== undefined || (isShared(place) && !added.every(isGeneral))) throw refusalFor(place);
    const indent = indentOf(this.text, place.source.line);
    const hasLabel = place.start > place.text.search(/\S/);
    return [
      hasLabel ? place.text.slice(0, place.start).replace(/\S/g, ' ') : indent,
      added.map((each) => printInStyle(each, this.assembler, neighbour, this.text.lines)),
    ];
  }

  private placed({ range, newText }: TextEdit, place: Place): TextEdit {
    const edit = { range: shiftRange(range, -this.facts.start), newText };
    if (isShared(place)) this.sharedEdits.add(edit);
    return edit;
  }
}

export function isShared({ source }: Place): boolean {
  return source.uses > 1;
}

function refusalFor({ source }: Place): EditRefused {
  if (source.file !== undefined) return new EditRefused('it would change an included file');
  return new EditRefused(
    source.uses > 1 ? 'the line has other uses, for which it may be wrong' : 'the line is made from arguments',
  );
}

function requireVerbatim(place: Place): void {
  if (place.text !== place.source.text) throw refusalFor(place);
}

function requireOwn(place: Place): void {
  if (isShared(place) || place.source.file !== undefined) throw refusalFor(place);
  requireVerbatim(place);
}
