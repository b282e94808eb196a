import type { Fix } from '../fixes/fix.ts';
import { editsOrRefusal } from '../fixes/refusal.ts';
import { Assembler } from '../frontend/asm/assembler.ts';
import { buildAsmFunction, type AsmFunction, type AsmFunctionSource } from '../frontend/asm/build.ts';
import { factsOf, featuresOf } from '../frontend/asm/facts.ts';
import type { OpcodeLookup } from '../frontend/asm/functions.ts';
import { EXPANDED_AT, isShared } from '../frontend/asm/origin.ts';
import { rangeAt, shownPlaceOf } from '../frontend/asm/statement.ts';
import { inAssemblyTerms } from '../frontend/asm/style.ts';
import type { FunctionText } from '../frontend/mir/function-text.ts';
import type { IrFunction } from '../ir/module.ts';
import { subtargetsOf, waveSizeIn, type Subtarget } from '../mir/subtargets.ts';
import { noFixBecause } from '../rules/availability.ts';
import { groupOf, type Finding, type FunctionContext, type Rule, messageFor, type Group } from '../rules/rule.ts';
import { withExpansions } from '../rules/syntax/assembly.ts';
import { getOrCreate } from '../support/get-or-create.ts';
import { shiftRange, type Range } from '../text/source.ts';
import type { Diagnostic } from './diagnostic.ts';
import type { PlacedFunction } from './outline.ts';
import { FunctionUnit, type Surroundings } from './function-unit.ts';

interface Parts extends Pick<AsmFunctionSource, 'file' | 'cut' | 'fileLines' | 'start'> {
  readonly end: number;
  readonly opcodeOf: OpcodeLookup;
  /** Reads the text where no GPU is named. */
  readonly standIn: Assembler | undefined;
}

/** Errors of llc's verifier that are wrong on the GPU too, but that llvm-mc lets through. */
const ACCEPTED_BY_ASSEMBLER = /^verify\/(?:scalar-store-offset|image-result-size|modifier-unsupported)$/;

/** A function of an assembly file. Its `text` has an empty header, and a body of all its lines. */
export class AssemblyUnit extends FunctionUnit {
  private readonly source: AsmFunctionSource & FunctionText & Parts;
  private readonly ir: IrFunction;
  private fileDigest: string | undefined;
  private ownDigest: string | undefined;
  private known: readonly Diagnostic[] | undefined;
  private readonly functions = new Map<Assembler, AsmFunction>();

  constructor(parts: Parts) {
    const { file, cut, fileLines, start, end, opcodeOf } = parts;
    const lines = fileLines.slice(start, end);
    super(lines, undefined, { prefix: 0, suffix: 0 });
    const { info, ir } = factsOf(file, cut, opcodeOf);
    const header = { kind: 'mapping', entries: [], errors: [] } as const;
    const body = { key: 0, start: 0, end: lines.length };
    this.source = { ...parts, name: cut.name, info, lines, header, body };
    this.ir = ir;
  }

  /** Takes over the findings of its earlier version, if that had the same code in the same `context`. */
  inherit(context: string, earlier: PlacedFunction | undefined): void {
    this.fileDigest = context;
    const { unit, part } = earlier ?? {};
    if (!(unit instanceof AssemblyUnit) || unit.fileDigest !== this.fileDigest) return;
    if (this.digest === undefined || this.digest !== unit.digest) return;
    const found = unit.cachedDiagnostics(part!.surroundings);
    // A block without a label is named by its line.
    const isMoved = unit.source.start !== this.source.start;
    if (!isMoved || !found?.some(({ message, fixes }) => /\bline \d/.test(message + fixes[0]?.title)))
      this.known = found;
  }

  /** Made only when there are two versions. A function that uses a macro has none. */
  private get digest(): string | undefined {
    const { file, cut, info, lines, start } = this.source;
    if (this.ownDigest !== undefined || cut.statements.some(({ expansion }) => expansion)) return this.ownDigest;
    const statements = cut.statements.map(({ kind, source }) => `${kind.charAt(0)}${source.line - start}`).join('');
    return (this.ownDigest = JSON.stringify([featuresOf(file, cut, false), info.declaredRegisters, statements, lines]));
  }

  override cachedDiagnostics(surroundings: Surroundings): readonly Diagnostic[] | undefined {
    return this.known ?? super.cachedDiagnostics(surroundings);
  }

  override releaseMemory(): void {
    super.releaseMemory();
    this.functions.clear();
  }

  override get text(): FunctionText {
    return this.source;
  }

  override get nameRange(): Range {
    const shown = shownPlaceOf(this.source.cut.statements[0]!);
    return shiftRange(rangeAt(shown, shown), -this.source.start);
  }

  protected override irOf(): IrFunction {
    return this.ir;
  }

  protected override subtargetsFor(surroundings: Surroundings): Subtarget[] {
    const { file, cut } = this.source;
    const { settings, commands } = surroundings;
    const isWaveSizeChosen =
      Number(settings.waveSize) > 0 || [settings, ...commands].some(({ mattr }) => waveSizeIn(mattr));
    const attributes = new Map(this.ir.attributes).set('target-features', featuresOf(file, cut, isWaveSizeChosen));
    return subtargetsOf(surroundings, { ...this.ir, attributes }).map((each) =>
      each.origin === 'command-line' ? { ...each, origin: 'directive' } : each,
    );
  }

  protected override functionFor({ target }: Subtarget, { release }: Surroundings): AsmFunction {
    const assembler = this.source.standIn ?? Assembler.get(release.asmTable, target);
    return getOrCreate(this.functions, assembler, () => buildAsmFunction(this.source, assembler));
  }

  /** Shows the macros behind a finding, and keeps the fixes that can be written. */
  protected override adapt(rule: Rule, finding: Finding, context: FunctionContext): Finding | undefined {
    const group = groupOf(rule.code);
    if (group === 'syntax') return finding;
    const statement = EXPANDED_AT.get(finding.range);
    // What one use of a line can spare, another may need.
    if (group === 'spare' && statement && isShared(statement)) return undefined;
    const severity = ACCEPTED_BY_ASSEMBLER.test(rule.code) ? 'warning' : finding.severity;
    const { range, related, weight, isUnnecessary, isMissedByLlc, path, identity } = finding;
    const fn = context.fn as AsmFunction;
    const offered = (finding.fixes ?? []).map((fix) => this.tried(fix, fn, group));
    const fixes = offered.filter((each) => typeof each !== 'string');
    const reason =
      fixes.length === 0 && !this.source.file.isListing ? offered.find((each) => typeof each === 'string') : undefined;
    const noted = (gpus: string): string =>
      inAssemblyTerms(messageFor(finding, gpus), fn.asmOrigin.assembler) + noFixBecause(reason);
    const own = {
      range,
      message: noted,
      severity,
      related,
      weight,
      isUnnecessary,
      isMissedByLlc,
      path,
      identity,
      fixes,
    };
    return withExpansions(own as Finding, statement, this.source.start);
  }

  /** The fix with its edits worked out, or why there are none. */
  private tried(fix: Fix, { asmOrigin }: AsmFunction, group: Group): Fix | string {
    const edits = editsOrRefusal(fix);
    if (typeof edits === 'string') return edits;
    // A missing wait is worth that price.
    if (group === 'verify' && edits.some((edit) => asmOrigin.evaluatingEdits.has(edit)))
      return "it would replace the line's symbols by their values";
    const isFileWide = edits.some((edit) => asmOrigin.sharedEdits.has(edit));
    const title = inAssemblyTerms(fix.title, asmOrigin.assembler);
    return { ...fix, title, edits: () => edits, ...(isFileWide && { isFileWide, isIndependent: false }) };
  }
}
