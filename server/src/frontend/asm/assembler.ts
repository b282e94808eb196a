// Reads one instruction for one GPU.
import type { ParsedInstr } from '../../mir/parsed-instr.ts';
import { getOrCreate } from '../../support/get-or-create.ts';
import { memoize } from '../../support/memoize.ts';
import type { AsmForm, AsmTable } from '../../target/asm-table.ts';
import { fieldRange } from '../../target/field-ranges.ts';
import { hasLiteralOffset, isFakeTrue16, isGfx1250Encoding, isRealTrue16 } from '../../target/name-patterns.ts';
import type { Opcode } from '../../target/opcode.ts';
import type { Register } from '../../target/register.ts';
import { CPol } from '../../target/si-defines.ts';
import type { Target } from '../../target/target.ts';
import type { Word } from '../../text/source.ts';
import { syntaxesOf, type Syntax } from './asm-syntax.ts';
import { convertOperands } from './convert.ts';
import type { SymbolLookup } from './expression.ts';
import { countFitting, mismatchOf } from './match.ts';
import type { MCInst } from './mc-inst.ts';
import { raise, type RaiseOptions } from './pseudo.ts';
import { RegisterNames } from './registers.ts';
import { AsmError, attempt, Scanner } from './scanner.ts';
import { withVgprMsb } from './vgpr-msb.ts';
import { OperandReader, type WrittenOperand } from './written-operand.ts';

const ENCODING_SUFFIX = /_(?:e32|e64|sdwa|dpp|e64_dpp|e32_dpp)$/;
const NO_SYMBOLS: SymbolLookup = () => undefined;

const assemblers = new WeakMap<Target, Assembler>();

export interface ParseOptions extends RaiseOptions {
  /** The column at which the statement starts. */
  readonly start?: number;
  readonly symbols?: SymbolLookup;
  /** The operand of the last S_SET_VGPR_MSB. */
  readonly vgprMsb?: number;
}

/** Equal lines share one result, also across edits, while the symbols that they name keep their values. */
interface KnownLine {
  readonly start: number;
  readonly lookups: readonly (readonly [name: string, value: ReturnType<SymbolLookup>])[];
  readonly inst: MCInst;
  operation: ParsedInstr | undefined;
}

const MOST_KNOWN = 100_000;

export class Assembler {
  readonly table: AsmTable;
  readonly target: Target;
  private readonly names: RegisterNames;
  private readonly known = new Map<string, KnownLine>();
  /** In the assembler's order of preference. */
  private readonly syntaxesOf: (mnemonic: string) => readonly Syntax[] | undefined;

  /** Any opcode of a mnemonic on this GPU, for the flags that all of them share. */
  readonly opcodeOf: (mnemonic: string) => Opcode | undefined;

  /** There is one for each target, which remembers what it has decoded. */
  static get(table: AsmTable, target: Target): Assembler {
    return getOrCreate(assemblers, target, () => new Assembler(table, target));
  }

  constructor(table: AsmTable, target: Target) {
    this.table = table;
    this.target = target;
    this.names = new RegisterNames(target.isa);
    this.syntaxesOf = memoize((mnemonic) => {
      const suffix = ENCODING_SUFFIX.exec(mnemonic)?.[0] ?? '';
      const name = mnemonic.slice(0, mnemonic.length - suffix.length);
      const forms = [
        ...new Set([name, ...mfmaSpellingsOf(name, target)].flatMap((each) => table.formsOf(each, target))),
      ];
      const syntaxes = forms
        .filter((form) => hasEncoding(form, suffix))
        .flatMap((form) => syntaxesOf(form, table, target));
      return syntaxes.length > 0 ? syntaxes.sort((a, b) => rankOf(a, target) - rankOf(b, target)) : undefined;
    });
    this.opcodeOf = memoize((mnemonic) => this.syntaxesOf(mnemonic.toLowerCase())?.[0]!.opcodes[0]);
  }

  pseudoOf({ opcode }: AsmForm): Opcode {
    return this.table.pseudosOf(opcode, this.target)[0] ?? opcode;
  }

  /** The instruction that MIR would have. `text` ends with the statement, and its comments are blanked. */
  parse(text: string, options: ParseOptions = {}): ParsedInstr | AsmError {
    const inst = this.match(text, options.start, options.symbols);
    return inst instanceof AsmError ? inst : this.raise(inst, options);
  }

  /** The first half of `parse`, which needs the symbols. `onNew` is called before a text is read. */
  match(text: string, start = 0, symbols = NO_SYMBOLS, onNew?: (text: string) => void): MCInst | AsmError {
    const known = this.known.get(text);
    if (known?.start === start && known.lookups.every(([name, value]) => symbols(name) === value)) return known.inst;
    if (!known) onNew?.(text);
    const lookups: [string, ReturnType<SymbolLookup>][] = [];
    const noting: SymbolLookup = (name) => lookups[lookups.push([name, symbols(name)]) - 1]![1];
    const inst = attempt(() => this.read(new Scanner(text, start), noting));
    if (inst instanceof AsmError) return inst;
    if (this.known.size === MOST_KNOWN) this.known.clear();
    this.known.set(text, { start, lookups, inst, operation: undefined });
    return inst;
  }

  /** The second half, which needs to know the code around it. */
  raise(inst: MCInst, options: ParseOptions = {}): ParsedInstr {
    const { target } = this;
    const isPlain = options.block === undefined && options.opcode === undefined && options.vgprMsb === undefined;
    const known = isPlain ? this.known.get(inst.text) : undefined;
    if (known?.inst === inst) return (known.operation ??= raise(inst, this.table, target, options));
    return raise(withVgprMsb(inst, options.vgprMsb ?? 0, target.isa), this.table, target, options);
  }

  private read(scanner: Scanner, symbols: SymbolLookup): MCInst {
    const { target } = this;
    const start = scanner.position;
    const first = scanner.identifier();
    if (first === undefined) throw scanner.expected('an instruction');
    const mnemonic = { text: first, start, end: scanner.tokenEnd };
    let name = first.toLowerCase();
    if (!name.startsWith('v_dual_') && !this.syntaxesOf(name)) throw this.unknown(name, mnemonic);

    const reader = new OperandReader(scanner, this.names, symbols);
    const inOrder: WrittenOperand[] = [];
    reader.readInto(inOrder);
    if (scanner.take('::')) {
      name = `${name.replace(/_e32$/, '')}::${scanner.identifier()?.toLowerCase().replace(/_e32$/, '') ?? ''}`;
      reader.readInto(inOrder);
      if (!scanner.isAtEnd) throw scanner.expected('the end of the line');
    }
    const syntaxes = this.syntaxesOf(name);
    if (!syntaxes) throw this.unknown(name, mnemonic);
    const written = inOrder.sort((a, b) => Number(a.kind === 'keyword') - Number(b.kind === 'keyword'));

    let fallback: MCInst | undefined;
    for (const syntax of syntaxes) {
      if (countFitting(syntax, written, target) <= written.length) continue;
      const operands = convertOperands(syntax, written, mnemonic, target);
      const inst = { form: syntax.form, operands, text: scanner.text, mnemonic, start, end: scanner.tokenEnd };
      if (isPreferred(inst, syntax, target)) return inst;
      fallback ??= inst;
    }
    if (fallback) return fallback;
    const counts = syntaxes.map((syntax) => countFitting(syntax, written, target));
    const most = Math.max(...counts);
    throw mismatchOf(
      syntaxes.filter((_, at) => counts[at] === most),
      written,
      mnemonic,
      target,
    );
  }

  private unknown(name: string, mnemonic: Word): AsmError {
    const { table, target } = this;
    if (table.isMnemonic(name.replace(ENCODING_SUFFIX, '')))
      return new AsmError(`${target.name} has no ${name.replace('::', ' :: ')}`, mnemonic, 'unavailable');
    const isDual = name.startsWith('v_dual_');
    const problem = isDual ? `${name.replace('::', ' :: ')} is not a pair` : `${mnemonic.text} is not an instruction`;
    return new AsmError(`${problem} of any GPU in LLVM ${target.isa.llvmVersion}`, mnemonic);
  }
}

/** Since gfx942 an MFMA may be written without the `_` and the count of blocks ahead of its type, as on gfx90a. */
function mfmaSpellingsOf(mnemonic: string, target: Target): string[] {
  const [, shape, type] = /^(v_mfma_\w+x\d+)(b?f16|i8)$/.exec(mnemonic) ?? [];
  return shape && target.has('gfx940-insts')
    ? ['', '2b_', '4b_', '16b_'].map((blocks) => `${shape}_${blocks}${type}`)
    : [];
}

function isDpp({ opcode }: AsmForm): boolean {
  return opcode.operandIndex('dpp_ctrl') >= 0 || opcode.operandIndex('dpp8') >= 0;
}

function isVop3({ opcode }: AsmForm): boolean {
  return opcode.isVOP3 || opcode.isVOP3P;
}

function hasEncoding(form: AsmForm, suffix: string): boolean {
  if (suffix === '') return true;
  if (suffix === '_sdwa') return form.opcode.isSDWA;
  if (suffix === '_dpp') return isDpp(form);
  return isDpp(form) === suffix.endsWith('_dpp') && isVop3(form) === suffix.startsWith('_e64') && !form.opcode.isSDWA;
}

/** The shortest encoding first; among equals, one that MIR has, and the GPU's own. */
function rankOf({ form, opcodes, slots }: Syntax, target: Target): number {
  // `[v0, v1]` is also a way to write `v[0:1]`.
  if (slots.some(({ kind }) => kind === 'list')) return -1;
  const encoding = form.opcode.isSDWA ? 2 : Number(isVop3(form) || form.opcode.isVOPD3);
  const isInherited = target.has('gfx1250-insts') && !isGfx1250Encoding(form.opcode);
  const isOtherMode = target.has('real-true16') ? isFakeTrue16(form.opcode) : isRealTrue16(form.opcode);
  return encoding * 8 + Number(opcodes[0] === form.opcode) * 4 + Number(isOtherMode) * 2 + Number(isInherited);
}

/** Settles what the operands' classes leave open. */
function isPreferred({ form: { opcode }, operands }: MCInst, { opcodes }: Syntax, target: Target): boolean {
  const pseudo = opcodes[0]!;
  const valueOf = (name: string): number => Number(operands[opcode.operandIndex(name)]?.value ?? 0);
  // Only VOPD3 can write two even or two odd registers.
  if (opcode.isVOPD && !opcode.isVOPD3)
    return operands.slice(0, 2).filter(({ value }) => (value as Register).index % 2 === 1).length === 1;
  // One bit of the cache policy tells whether an atomic returns the old value.
  if (opcode.operandIndex('cpol') >= 0 && (pseudo.isAtomicRet || pseudo.isAtomicNoRet))
    return pseudo.isAtomicRet === ((valueOf('cpol') & CPol.glc) !== 0);
  // Before gfx9 every LDS access reads M0; since then only GDS does.
  if (pseudo.isDS)
    return pseudo.implicitUses.includes(target.isa.special.m0) === (target.generation < 9 || valueOf('gds') !== 0);
  const offset = pseudo.isSMEM ? pseudo.operands[pseudo.operandIndex('offset')] : undefined;
  const range = offset && fieldRange(pseudo, offset, target);
  return !range || (valueOf('offset') <= range[1] && (!hasLiteralOffset(pseudo) || valueOf('offset') > 0xff));
}
