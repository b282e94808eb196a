import type { AsmTable } from '../../target/asm-table.ts';
import type { Isa } from '../../target/isa.ts';
import { PrintedLineReader } from './printed-line.ts';
import { readInlineAsm } from '../inline-asm/body.ts';
import { parseLine } from './line.ts';
import type { Span } from '../../text/source.ts';
import {
  RegisterFlag,
  NoRegisterOperand,
  PhysicalOperand,
  spanFrom,
  VirtualOperand,
  type MachineOperand,
} from '../../mir/operand.ts';
import type { BundleEnd, InstructionSyntax, LiveInListSyntax, OperandSyntax, RegisterSyntax } from './tree.ts';
import type { Label, LineError, SuccessorList, SyntaxCode, LiveIn, LiveInList } from '../../mir/statements.ts';
import { ParsedInstr, type InlineAsmReader } from '../../mir/parsed-instr.ts';

export type Statement = ParsedInstr | Label | SuccessorList | LiveInList | BundleEnd;

/** One body line with its names looked up. */
export interface Line {
  readonly statements: readonly Statement[];
  readonly error: LineError | undefined;
  readonly openComment: number | undefined;
  /** Its leading spaces; infinite for a blank line. */
  readonly indent: number;
}

/** What the meaning of a line depends on, besides its text. */
export interface Dialect {
  readonly waveSize: 32 | 64;
  /** Until 2018 physical registers began with `%`. */
  readonly percentRegisters: boolean;
}

/** Parses lines and looks their names up in the tables, once for each distinct text. */
export class LineReader {
  readonly isa: Isa;
  readonly dialect: Dialect;
  private readonly cache = new Map<string, Line>();
  private printed: PrintedLineReader;
  private readonly readInlineAsm: InlineAsmReader;
  private error: LineError | undefined;

  constructor(release: { readonly isa: Isa; readonly asmTable: AsmTable }, dialect: Dialect) {
    this.isa = release.isa;
    this.readInlineAsm = (operation, target) => readInlineAsm(operation, target, () => release.asmTable);
    this.dialect = dialect;
    this.printed = this.newPrintedReader();
  }

  /** `onNew` is called before a text is parsed. */
  read(text: string, onNew?: (text: string) => void): Line {
    let line = this.cache.get(text);
    if (line) return line;
    onNew?.(text);
    this.cache.set(text, (line = this.bindLine(text)));
    return line;
  }

  /** An instruction that a fix would add. */
  operation(text: string): ParsedInstr {
    const [statement] = this.read(text).statements;
    if (statement?.kind !== 'operation') throw new Error(`Not an instruction: ${text}`);
    return statement;
  }

  /** Typing leaves every half-typed line behind; functions keep the lines that they still use. */
  forgetBeyond(size: number): void {
    if (this.cache.size <= size) return;
    this.cache.clear();
    this.printed = this.newPrintedReader();
  }

  private newPrintedReader(): PrintedLineReader {
    return new PrintedLineReader(this.isa, (syntax) => this.bindOperand(syntax, false));
  }

  private bindLine(text: string): Line {
    let indent = 0;
    while (indent < text.length && text.charCodeAt(indent) === 32) indent++;
    const printed = this.printed.readLiveIns(text, indent) ?? this.printed.read(text, indent);
    if (printed) return { statements: [printed], error: undefined, openComment: undefined, indent };
    const syntax = parseLine(text);
    this.error = syntax.error;
    const statements = syntax.statements.map((statement) => {
      if (statement.kind === 'instruction') return this.bindInstruction(text, statement);
      return statement.kind === 'liveins' ? this.bindLiveIns(statement) : statement;
    });
    return {
      statements,
      error: this.error,
      openComment: syntax.openComment,
      indent: indent < text.length ? indent : Infinity,
    };
  }

  private bindInstruction(text: string, syntax: InstructionSyntax): ParsedInstr {
    const opcode = this.isa.opcode(syntax.opcode.text);
    if (!opcode && !syntax.isBroken)
      this.fail('unknown-opcode', `There is no opcode ${syntax.opcode.text}`, syntax.opcode);
    const isInlineAsm = opcode?.isInlineAsm === true;
    const operands = syntax.operands.map((operand) => this.bindOperand(operand, isInlineAsm));
    const parts = isInlineAsm ? { ...syntax, readInlineAsm: this.readInlineAsm } : syntax;
    if (opcode && !this.error) return new ParsedInstr(text, parts, opcode, operands as MachineOperand[]);
    const virtualNames = Array.from(
      text.slice(syntax.start, syntax.end).matchAll(/%(\d+|[\w$-]+)/g),
      (match) => match[1]!,
    );
    const mayBranch = text.includes('%b') || opcode?.isBranch === true;
    const partial = { opcode, operands: operands.filter((operand) => operand !== undefined), virtualNames, mayBranch };
    return new ParsedInstr(text, syntax, this.isa.unknownOpcode, [], partial);
  }

  private bindOperand(syntax: OperandSyntax, isInlineAsm: boolean): MachineOperand | undefined {
    if (syntax.kind === 'register') return this.bindRegister(syntax, !isInlineAsm && this.dialect.waveSize === 32);
    if (syntax.kind !== 'word') return syntax;
    const mask = this.isa.registerMask(syntax.text);
    if (mask) return { kind: 'mask', from: syntax.from, to: syntax.to, mask };
    if (this.isa.register(syntax.text)) {
      return this.fail('syntax-error', "A physical register starts with '$'", spanFrom(0, syntax), `$${syntax.text}`);
    }
    return this.fail('syntax-error', `Expected an operand, not '${syntax.text}'`, spanFrom(0, syntax));
  }

  private bindRegister(syntax: RegisterSyntax, narrowsVcc: boolean): MachineOperand | undefined {
    const { name, suffixes } = syntax;
    const mayBePhysical = syntax.sigil === '$' || this.dialect.percentRegisters;
    if (mayBePhysical && name === 'noreg') return new NoRegisterOperand(syntax);
    const register = mayBePhysical ? this.isa.register(name) : undefined;
    if (!register) {
      if (syntax.sigil === '%') return new VirtualOperand(syntax, name);
      return this.failOnRegister(name, { start: syntax.nameFrom, end: syntax.nameTo });
    }
    if (suffixes?.subregister) {
      const span = { start: syntax.nameFrom, end: suffixes.subregister.to };
      const index = this.isa.subregisterIndex(suffixes.subregister.text);
      const part = index && register.subregister(index);
      return this.fail(
        'subregister-on-physical',
        'Only a virtual register takes a subregister index',
        span,
        part?.toString(),
      );
    }
    // llc lets a type pass on a use.
    if (suffixes?.registerClass ?? (syntax.flags & RegisterFlag.def && suffixes?.type)) {
      return this.fail(
        'syntax-error',
        'Only a virtual register takes a class or a type',
        { start: syntax.nameTo, end: syntax.to },
        '',
      );
    }
    const { vcc, vccLo } = this.isa.special;
    const isNarrowed = narrowsVcc && register === vcc && (syntax.flags & RegisterFlag.implicit) !== 0;
    return new PhysicalOperand(syntax, isNarrowed ? vccLo : register, register);
  }

  private bindLiveIns(syntax: LiveInListSyntax): LiveInList {
    const entries: LiveIn[] = [];
    for (const { start, end, name, sigil, laneMask } of syntax.entries) {
      const register = this.isa.register(name.text);
      if (sigil === '%' && !this.dialect.percentRegisters) {
        this.fail('syntax-error', 'Only physical registers can be live into a block', name, register?.toString());
      } else if (register) entries.push({ start, end, register, laneMask });
      else if (name.text !== 'noreg') this.failOnRegister(name.text, name);
    }
    return { kind: 'liveins', start: syntax.start, end: syntax.end, entries, isBroken: this.error !== undefined };
  }

  private failOnRegister(name: string, span: Span): undefined {
    return this.fail('unknown-register', `There is no register $${name}`, span);
  }

  private fail(code: SyntaxCode, message: string, { start, end }: Span, replacement?: string): undefined {
    this.error ??= { code, message, start, end, replacement };
    return undefined;
  }
}

/** The 2017 spelling: no `$` register, and a `%exec` or the like that is never given a class. */
export function usesPercentRegisters(lines: readonly string[], start: number, end: number): boolean {
  let found = false;
  for (let index = start; index < end; index++) {
    const line = lines[index]!;
    if (/^[^;"]*(?:\$[a-z]|%(?:exec|vcc|scc|m0|[sv]gpr\d+)\w*:[a-z_])/.test(line)) return false;
    found ||= /^[^;"]*%(?:exec|vcc|scc|m0|[sv]gpr\d+)(?:_(?:lo|hi|[sv]gpr\d+))*\b/.test(line);
  }
  return found;
}
