// Reads the string of an INLINEASM as a small function of assembly.
import { NO_INFO } from '../../mir/function-info.ts';
import { inlineAsmOperands, inlineAsmStatements } from '../../mir/inline-asm.ts';
import type { MachineInstr } from '../../mir/machine-function.ts';
import { VirtualOperand } from '../../mir/operand.ts';
import type { InlineAsmBody, ParsedInstr } from '../../mir/parsed-instr.ts';
import { getOrCreate } from '../../support/get-or-create.ts';
import { perObject } from '../../support/memoize.ts';
import type { AsmTable } from '../../target/asm-table.ts';
import type { Isa } from '../../target/isa.ts';
import type { Register } from '../../target/register.ts';
import { Target } from '../../target/target.ts';
import type { Span } from '../../text/source.ts';
import { Assembler } from '../asm/assembler.ts';
import { buildAsmFunction, type AsmFunction } from '../asm/build.ts';
import { ExpandedFile } from '../asm/expander.ts';
import { AsmError, attempt } from '../asm/scanner.ts';
import { STAND_INS } from '../asm/stand-ins.ts';
import { shownRangeOf, type Place } from '../asm/statement.ts';
import { InlineAsmText } from './text.ts';

/** A string that has instructions, all of which were read. */
export class AssembledBody implements InlineAsmBody {
  readonly text: InlineAsmText;
  /** Its virtual registers are stand-ins; `instructions` has the real ones. */
  readonly fn: AsmFunction;
  readonly instructions: readonly ParsedInstr[];
  readonly hasBranches: boolean;
  readonly problem = undefined;

  constructor(operation: ParsedInstr, text: InlineAsmText, fn: AsmFunction) {
    this.text = text;
    this.fn = fn;
    this.instructions = fn.instructions.map((each) => withVirtualRegisters(each.operation, operation));
    this.hasBranches = fn.instructions.some(({ opcode }) => opcode.isTerminator);
  }
}

const EMPTY: InlineAsmBody = { instructions: [], hasBranches: false, problem: undefined };
const VIRTUAL = /^\$\{(\d+)\}$/;
const WIDTHS = [32, 64, 96, 128, 160, 192, 224, 256, 288, 320, 352, 384, 512, 1024, 16];

const bodies = new WeakMap<ParsedInstr, Map<Target, InlineAsmBody>>();

/** The tables are asked for only if the string is more than a comment. */
export function readInlineAsm(operation: ParsedInstr, target: Target, table: () => AsmTable): InlineAsmBody {
  const byTarget = getOrCreate(bodies, operation, () => new Map());
  return getOrCreate(byTarget, target, () => {
    if (inlineAsmStatements(operation).length === 0) return EMPTY;
    let problem: AsmError | undefined;
    for (const mcpu of target.name === 'generic' ? STAND_INS : [undefined]) {
      const gpu = mcpu ? Target.get(target.isa, { mcpu }) : target;
      const body = gpu && attempt(() => assemble(operation, Assembler.get(table(), gpu)));
      if (body instanceof AsmError) problem ??= body;
      else if (body) return body;
    }
    return { ...EMPTY, problem };
  });
}

function assemble(operation: ParsedInstr, assembler: Assembler): InlineAsmBody {
  const [string] = operation.explicit;
  if (string?.kind !== 'symbol') return EMPTY;
  if (operation.opcode.name === 'INLINEASM_BR') throw new AsmError('It may jump to a block', operation.opcodeWord);
  const { isa, name } = assembler.target;
  const quoted = { ...operation.spanOf(string.name), text: string.name.text };
  const text = new InlineAsmText(operation, quoted);
  const refusal = (message: string, place: Place, span: Span = place): AsmError =>
    new AsmError(message, text.spanOf(shownRangeOf(place, span)));
  const { lines } = text;
  const file = new ExpandedFile(lines, () => 'inline assembly has no folder', name);
  const [fault] = file.problems;
  if (fault) throw refusal(fault.message, fault.place, fault.span);
  const statements = file.statements.filter(({ section }) => section === '.text');
  if (file.declarations.section !== '.text') throw new AsmError('It ends in another section', quoted);
  if (statements.every(({ kind }) => kind === 'label')) return EMPTY;

  const cut = { name: '', statements, descriptor: undefined };
  const operands = (word: string): readonly Register[] | undefined =>
    VIRTUAL.test(word) ? standInsOf(isa) : undefined;
  const source = { name: '', info: NO_INFO, lines, fileLines: lines, start: 0, file, cut, operands };
  const fn = buildAsmFunction(source, assembler);
  const [problem] = fn.problems;
  if (problem) throw refusal(problem.message, problem.place, problem.span);
  const jump = fn.instructions.find(leavesString);
  if (jump) throw refusal('Calls and indirect jumps are not followed', fn.asmOrigin.statementOf(jump));
  return new AssembledBody(operation, text, fn);
}

function leavesString({ opcode }: MachineInstr): boolean {
  return opcode.isCall || opcode.isIndirectBranch || (opcode.isReturn && opcode.name !== 'S_ENDPGM');
}

/** One register of each file and width. A virtual register is read as the first that its operand takes. */
const standInsOf = perObject((isa: Isa) =>
  ['vgpr0', 'sgpr0', 'agpr0'].flatMap((name) => {
    const { firstUnit } = isa.register(name)!;
    return WIDTHS.flatMap((bits) => isa.registerAt(firstUnit, firstUnit + bits / 16) ?? []);
  }),
);

function withVirtualRegisters(inner: ParsedInstr, asm: ParsedInstr): ParsedInstr {
  if (!inner.text.includes('${')) return inner;
  const bound = inlineAsmOperands(asm);
  const operands = inner.operands.map((operand) => {
    const virtual = bound[Number(VIRTUAL.exec(inner.textOf(operand))?.[1])];
    if (operand.kind !== 'physical' || virtual?.kind !== 'virtual') return operand;
    const { from, to, nameFrom, nameTo, flags } = operand;
    return new VirtualOperand({ from, to, nameFrom, nameTo, flags, suffixes: virtual.suffixes }, virtual.name);
  });
  return inner.withOperands(operands);
}
