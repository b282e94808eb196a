// The outline of an assembly file. Macros and symbols tie its functions together, so an edit expands all of it again.
import { isAmdgpuAssemblyLine, type Settings } from '@amdgpu-mir/shared';
import { Assembler } from '../frontend/asm/assembler.ts';
import { ExpandedFile, type IncludeReader } from '../frontend/asm/expander.ts';
import { STAND_INS } from '../frontend/asm/stand-ins.ts';
import { cutFunctions, type FunctionCut } from '../frontend/asm/functions.ts';
import { lineOf, rangeAt, shownPlaceOf } from '../frontend/asm/statement.ts';
import { findDirectives, type Directive } from '../frontend/mir/directives.ts';
import { parseAssemblerCommands } from '../frontend/mir/run-lines.ts';
import type { LlcCommand } from '../mir/llc-command.ts';
import { subtargetsOf } from '../mir/subtargets.ts';
import type { Release } from '../release/release.ts';
import { partitionPoint } from '../support/partition-point.ts';
import { parseTargetId } from '../target/target-id.ts';
import { Target } from '../target/target.ts';
import { isAmdgcn } from '../target/triple.ts';
import type { LineList } from '../text/line-list.ts';
import { AssemblyUnit } from './assembly-unit.ts';
import type { Surroundings } from './function-unit.ts';
import type { Environment, Outline } from './outline.ts';

/** A line that only MIR, its IR, or a log of passes has. Metadata is YAML too, but has no such keys. */
const OF_MIR =
  /^(?:--- \||name:\s|body:\s|(?:define|declare) .*@)|^(?!.*CHECK).*(?:\*\*\* IR Dump |# Machine code for )/;
const MOST_LINES_TO_CODE = 20_000;

/** For MIR it costs a look at the lines above the first function or IR. */
export function isAssembly(lines: LineList): boolean {
  const isOfMir = (line: string): boolean => /^[-nbd]|[*#]/.test(line) && OF_MIR.test(line);
  for (let at = 0; at < Math.min(lines.length, MOST_LINES_TO_CODE); at++) {
    const line = lines.at(at)!;
    if (line.startsWith('#') && line.charAt(2) !== 'M' && line.charAt(2) !== '*') continue;
    if (isOfMir(line)) return false;
    if (isAmdgpuAssemblyLine(line)) return !lines.all.some(isOfMir);
  }
  return false;
}

/** The first half of the work on the outline. */
export interface Expansion {
  readonly lines: readonly string[];
  readonly directives: readonly Directive[];
  readonly file: ExpandedFile;
  readonly commands: readonly LlcCommand[];
}

export function expand(lines: readonly string[], include: IncludeReader | undefined, settings: Settings): Expansion {
  const directives = findDirectives(lines);
  const runComments = directives.filter((each) => each.kind === 'run');
  const runs = parseAssemblerCommands(runComments).filter(({ triple }) => isAmdgcn(triple));
  const hasDirective = lines.some((line) => line.includes('.amdgcn_target'));
  const gpu = settings.mcpu || (hasDirective ? undefined : (runs[0]?.mcpu?.name ?? settings.defaultMcpu));
  const file = new ExpandedFile(lines, include ?? (() => 'this text is not a file'), gpu);
  return { lines, directives, file, commands: file.declarations.target ? [commandOf(file)] : runs };
}

export function assemblyOutlineOf(
  { lines, directives, file, commands }: Expansion,
  environment: Environment,
  old: Outline | undefined,
): Outline {
  const { release, settings } = environment;
  const globals = new Set<string>();
  const surroundings: Surroundings = {
    ...environment,
    commands,
    module: undefined,
    globals,
    metadata: globals,
    assembly: file,
  };
  const [first] = subtargetsOf(surroundings, undefined);
  const standIn = first!.origin === 'none' ? standInFor(file, release) : undefined;
  const { opcodeOf } = standIn ?? Assembler.get(release.asmTable, first!.target);
  const cuts = cutFunctions(file, opcodeOf);
  const starts = cuts.map(({ statements }) => lineOf(statements[0]!));
  const units = cuts.map((cut, index) => {
    const [start, end] = [starts[index]!, lineOf(cut.statements.at(-1)!) + 1];
    return { start, end, unit: new AssemblyUnit({ file, cut, fileLines: lines, start, end, opcodeOf, standIn }) };
  });
  const context = digestOf(file, cuts, commands);
  const isSameSetting = old?.surroundings.release === release && old.surroundings.settings === settings;
  const earlier = new Map((isSameSetting ? old.functions : []).map((each) => [each.unit.text.name, each]));
  for (const { unit } of units) unit.inherit(context, earlier.get(unit.text.name));
  const part = { start: 0, units, ir: undefined, surroundings, foreignness: undefined };
  const silencers = directives
    .filter((each) => each.kind === 'silence')
    .map((silencer) => ({
      ...silencer,
      sectionStart: units.find(({ end }) => silencer.line < end)?.start ?? lines.length,
    }));
  const functions = units.map((unit) => ({ ...unit, part }));
  return {
    parts: [part],
    functions,
    commands,
    surroundings,
    runComments: directives.filter((each) => each.kind === 'run'),
    silencers,
    misplaced: [],
    hasForeignDumps: false,
  };
}

/** All that a function's findings depend on outside its own lines, unless it uses a macro. */
function digestOf(file: ExpandedFile, cuts: readonly FunctionCut[], commands: readonly LlcCommand[]): string {
  const { declarations, symbols, labels, isIncomplete, isListing } = file;
  const functionAt = (from: number): number => partitionPoint(cuts, ({ statements }) => statements[0]!.index < from);
  const values = Array.from(symbols.assignments, ([name, all]) => [
    name,
    all.map(({ from, value }) => `${functionAt(from)} ${value}`),
  ]);
  const { functions, namesInData } = declarations;
  const targets = commands.map(({ triple, mcpu, mattr }) => [triple, mcpu?.name, mattr]);
  return [isIncomplete, isListing, targets, values, [...functions], [...namesInData], [...labels.keys()]].join('\n');
}

/** `.amdgcn_target` says what a command's `-mcpu` would. */
function commandOf({ declarations }: ExpandedFile): LlcCommand {
  const { id, place } = declarations.target!;
  const shown = shownPlaceOf(place);
  const { start, end } = rangeAt(shown, shown);
  return {
    line: start.line,
    isOfLog: true,
    triple: 'amdgcn-amd-amdhsa',
    mcpu: { line: start.line, start: start.character, end: end.character, name: parseTargetId(id).mcpu },
    mattr: '',
    passes: [],
    startBefore: undefined,
    startAfter: undefined,
    options: {},
    paths: [],
    expectsFailure: false,
  };
}

function standInFor({ statements }: ExpandedFile, { isa, asmTable }: Release): Assembler {
  const mnemonics = [...new Set(statements.filter(({ kind }) => kind === 'instruction').map(({ name }) => name))];
  let [best, most] = [Assembler.get(asmTable, Target.get(isa, {})!), -1];
  for (const target of STAND_INS.flatMap((mcpu) => Target.get(isa, { mcpu }) ?? [])) {
    const assembler = Assembler.get(asmTable, target);
    const count = mnemonics.filter(assembler.opcodeOf).length;
    if (count > most) [best, most] = [assembler, count];
    if (most === mnemonics.length) break;
  }
  return best;
}
