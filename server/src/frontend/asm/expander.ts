// Evaluates a file as the assembler's front half does: symbols, macros, repeats, conditions and includes.
import { SourceText } from '../../text/source.ts';
import { holds, opensCondition } from './conditions.ts';
import { Declarations } from './declarations.ts';
import { readAbsolute, readExpression, type SymbolLookup } from './expression.ts';
import {
  bindArguments,
  parseParameters,
  splitArguments,
  substitute,
  unquoted,
  type BodyLine,
  type Macro,
} from './macros.ts';
import { AsmError, attempt, Scanner } from './scanner.ts';
import { isListing, readListing, readSource } from './source-lines.ts';
import type { AsmProblem, Expansion, Place, SourceLine, Statement } from './statement.ts';
import { SymbolTable } from './symbols.ts';

/** Gives an included file, or why it is not read. `from` is the path of the including file, if that is an included one. */
export type IncludeReader = (name: string, from: string | undefined) => { path: string; text: string } | string;

export const LIMITS = { depth: 100, lines: 1_000_000, characters: 2 ** 26 } as const;

const HEAD = /\s*("[^"]*"|[\w.$@]+)\s*(:(?!:)|=(?!=))?/y;
const ASSIGNMENT = /^\s*(?:\.(?:set|equ|equiv)\s+([\w.$]+)|([\w.$]+)\s*=(?!=))/i;
const UC_VERSIONS = { GFX7: 0, GFX10: 4, GFX11: 6, GFX12: 9, W64_BIT: 0x2000, W32_BIT: 0x4000, MDP_BIT: 0x8000 };

/** `unknown`: the condition could not be evaluated, so no branch is read. */
type Branch = 'taken' | 'awaited' | 'past' | 'unknown';

/** One body that is being read. */
interface Frame {
  readonly lines: readonly BodyLine[];
  readonly expansion: Expansion | undefined;
  next: number;
  readonly branches: Branch[];
}

export class ExpandedFile {
  readonly statements: Statement[] = [];
  readonly problems: AsmProblem[] = [];
  readonly symbols = new SymbolTable();
  readonly macros = new Map<string, Macro>();
  readonly declarations = new Declarations();
  /** Each definition, in order. Only a numeric label may have several. */
  readonly labels = new Map<string, Statement[]>();
  readonly isListing: boolean;
  /** Something was not read that may define macros and symbols, so an unknown name proves nothing. */
  isIncomplete = false;
  private readonly include: IncludeReader;
  private readonly included = new Map<string, SourceLine[]>();
  private readonly lookUp: SymbolLookup = this.symbols.at(Infinity);
  private isAltMacro = false;
  private isStopped = false;
  private macroCalls = 0;
  private expandedLines = 0;
  private expandedCharacters = 0;

  /** `gpu` decides the assembler's own symbols, unless it is undefined and the file names one. */
  constructor(lines: readonly string[], include: IncludeReader, gpu: string | undefined) {
    this.include = include;
    this.isListing = isListing(lines);
    for (const [name, value] of Object.entries(UC_VERSIONS)) this.define(`UC_VERSION_${name}`, value);
    this.defineGpu(gpu);
    this.run(bodyOf(this.isListing ? readListing(lines) : this.readSource(lines, undefined)), undefined);
  }

  private readSource(lines: readonly string[], file: string | undefined, expansion?: Expansion): SourceLine[] {
    return readSource(lines, file, ({ message, span }, source) => {
      this.isIncomplete = true;
      this.problems.push({
        kind: 'unevaluated',
        message,
        span,
        place: { ...span, text: source.text, source, expansion },
      });
    });
  }

  private define(name: string, value: number): void {
    this.symbols.set(name, { from: 0, value, place: undefined });
  }

  private defineGpu(gpu = ''): void {
    const digits = /^gfx(\d+)(\d)([\da-f])\b/.exec(gpu)?.slice(1) ?? [];
    if (this.lookUp('.amdgcn.gfx_generation_number') !== undefined) return;
    digits.forEach((digit, at) => {
      const value = parseInt(digit, at === 0 ? 10 : 16);
      this.define(`.amdgcn.gfx_generation_${['number', 'minor', 'stepping'][at]}`, value);
      this.define(`.option.machine_version_${['major', 'minor', 'stepping'][at]}`, value);
    });
  }

  /** False if `.exitm` ended it. */
  private run(lines: readonly BodyLine[], expansion: Expansion | undefined): boolean {
    const frame: Frame = { lines, expansion, next: 0, branches: [] };
    let place: Place | undefined;
    while (frame.next < lines.length && !this.isStopped) {
      const { text, source } = lines[frame.next++]!;
      if (text === '') continue;
      const own = (place = { text, source, expansion, start: text.search(/\S|$/), end: text.length });
      const outcome = attempt(() => this.readLine(own, frame));
      if (outcome === 'exit') return false;
      if (outcome instanceof AsmError) this.refuse(outcome, own);
    }
    if (frame.branches.length > 0 && !this.isStopped)
      this.refuse(new AsmError('An .if above has no .endif', place!), place!);
    return true;
  }

  private refuse({ kind, message, span }: AsmError, place: Place): void {
    this.problems.push({ kind: this.isIncomplete ? 'unevaluated' : kind, message, span, place });
    this.emit('opaque', '', place);
  }

  private emit(kind: Statement['kind'], name: string, { text, source, expansion, start, end }: Place): Statement {
    const { statements } = this;
    const { section } = this.declarations;
    statements.push({ kind, index: statements.length, name, section, text, source, expansion, start, end });
    return statements.at(-1)!;
  }

  private readLine(line: Place, frame: Frame): 'exit' | void {
    const isActive = frame.branches.every((branch) => branch === 'taken');
    if (isActive) line.source.uses++;
    if (isActive && !/^\s*\.(?:if|else|endif)/i.test(line.text) && this.declarations.readMetadata(line)) return;
    for (let place = line; place.start < place.end;) {
      const { text, start } = place;
      HEAD.lastIndex = start;
      const [, word = '', mark] = HEAD.exec(text) ?? [];
      const restStart = word === '' ? start : HEAD.lastIndex;
      const directive = word.startsWith('.') && !mark ? word.toLowerCase() : undefined;
      if (directive && this.readCondition(directive, place, restStart, frame, isActive)) return;
      if (!isActive) return frame.branches.includes('unknown') ? this.forgetAssignment(place) : undefined;
      if (mark === '=') return this.assign(unquoted(word), place, restStart);
      if (!mark) {
        const macro = this.macros.get(word);
        if (macro) return this.call(macro, text.slice(restStart), place);
        if (directive) return this.readDirective(directive, place, restStart, frame);
        return void this.emit('instruction', word, place);
      }
      this.defineLabel(unquoted(word), { ...place, end: start + word.length });
      place = { ...place, start: restStart + text.slice(restStart).search(/\S|$/) };
    }
  }

  private defineLabel(name: string, place: Place): void {
    const earlier = this.labels.get(name);
    if (earlier && !/^\d+$/.test(name) && !this.isListing) {
      const kind = this.isIncomplete ? 'unevaluated' : 'invalid';
      this.problems.push({ kind, message: `There is a label ${name} already`, place, span: place });
    } else if (earlier) earlier.push(this.emit('label', name, place));
    else this.labels.set(name, [this.emit('label', name, place)]);
  }

  private assign(name: string, place: Place, at: number): void {
    const scanner = new Scanner(place.text, at);
    const value = readExpression(scanner, this.lookUp);
    if (!scanner.isAtEnd) throw scanner.expected('the end of the line');
    this.symbols.set(name, { from: this.statements.length, value: value ?? place.text.slice(at), place });
  }

  private forgetAssignment(place: Place): void {
    const [, set, assigned] = ASSIGNMENT.exec(place.text) ?? [];
    if (set ?? assigned)
      this.symbols.set((set ?? assigned)!, { from: this.statements.length, value: undefined, place });
  }

  /** False for any other directive. */
  private readCondition(directive: string, place: Place, at: number, { branches }: Frame, isActive: boolean): boolean {
    const opens = opensCondition(directive);
    if (!opens && directive !== '.else' && directive !== '.elseif' && directive !== '.endif') return false;
    const before = opens ? (isActive ? 'awaited' : 'past') : branches.pop();
    if (!before) throw new AsmError(`This ${directive} has no .if`, place);
    if (directive === '.endif') return true;
    if (before !== 'awaited' || directive === '.else') {
      branches.push(before === 'awaited' ? 'taken' : before === 'unknown' ? before : 'past');
      return true;
    }
    const isDefined = (name: string): boolean => this.symbols.assignments.has(name) || this.labels.has(name);
    const verdict = attempt(() => holds(directive, new Scanner(place.text, at), this.lookUp, isDefined));
    branches.push(verdict instanceof AsmError ? 'unknown' : verdict ? 'taken' : 'awaited');
    if (!(verdict instanceof AsmError)) return true;
    this.isIncomplete ||= verdict.kind === 'unevaluated';
    throw new AsmError(`${verdict.message}, so no branch of this ${directive} is checked`, verdict.span, verdict.kind);
  }

  private readDirective(directive: string, place: Place, at: number, frame: Frame): 'exit' | void {
    const rest = place.text.slice(at);
    const [named = '', name = ''] = /^\s*("[^"]*"|[\w.$]+)\s*,?/.exec(rest) ?? [];
    switch (directive) {
      case '.set':
      case '.equ':
      case '.equiv':
        return this.assign(unquoted(name), place, at + named.length);
      case '.macro': {
        const body = takeBody(frame, /^\s*\.macro\b/i, /^\s*\.endm(?:acro)?\b/i, '.endm', place);
        const parameters = parseParameters(rest.slice(named.length), place);
        return void this.macros.set(name, { name, place, parameters, body, calls: 0 });
      }
      case '.purgem':
        return void this.macros.delete(name);
      case '.exitm':
        if (!frame.expansion) throw new AsmError('This .exitm is outside any macro', place);
        return 'exit';
      case '.rep':
      case '.rept':
      case '.irp':
      case '.irpc':
        return this.repeat(directive, place, at, name, rest.slice(named.length).trim(), frame);
      case '.include':
        return this.readInclude(unquoted(name), place);
      case '.altmacro':
      case '.noaltmacro':
        return void (this.isAltMacro = directive === '.altmacro');
      case '.end':
        return void (this.isStopped = true);
      case '.err':
      case '.error':
      case '.abort':
        throw new AsmError(`The assembler stops at this ${directive}`, place);
      case '.endm':
      case '.endmacro':
      case '.endr':
        throw new AsmError(`This ${directive} ends nothing`, place);
    }
    const effect = this.declarations.read(directive, rest.trim(), place, this.statements.length);
    if (directive === '.amdgcn_target') this.defineGpu(this.declarations.target?.id);
    if (effect === 'data') this.emit('data', directive, place);
    if (effect !== 'unknown') return;
    throw new AsmError(`${directive} is neither a macro nor a directive that is evaluated here`, place, 'unevaluated');
  }

  private call(macro: Macro, list: string, place: Place): void {
    const values = bindArguments(macro, list, place, this.isAltMacro ? this.lookUp : undefined);
    values.set('@', String(this.macroCalls++)).set('+', String(macro.calls++));
    this.expand('macro', macro.name, place, () => this.substituted(macro.body, values, place));
  }

  private repeat(directive: string, place: Place, at: number, name: string, list: string, frame: Frame): void {
    const body = takeBody(frame, /^\s*\.(?:rept?|irpc?)\b/i, /^\s*\.endr\b/i, '.endr', place);
    const isCounted = directive.startsWith('.rep');
    const items = isCounted
      ? []
      : directive === '.irpc'
        ? unquoted(list).split('')
        : splitArguments(list).map(({ text }) => unquoted(text));
    const count = isCounted ? readAbsolute(new Scanner(place.text, at), this.lookUp) : Math.max(1, items.length);
    if (count < 0) throw new AsmError(`The count is ${count}`, place);
    if (count > LIMITS.lines) this.stop(`The file expands to more than ${LIMITS.lines} lines`, place);
    for (let round = 0; round < count; round++) {
      const values = new Map([['+', String(round)]]);
      if (!isCounted) values.set(name, items[round] ?? '').set('@', String(this.macroCalls));
      if (!this.expand('repeat', directive, place, () => this.substituted(body, values, place))) break;
    }
  }

  private readInclude(name: string, place: Place): void {
    const file = this.include(name, place.source.file);
    if (typeof file === 'string') {
      this.isIncomplete = true;
      throw new AsmError(`"${name}" is not read, so what it holds is not checked: ${file}`, place, 'unevaluated');
    }
    this.charge(file.text.length, place);
    this.expand('include', name, place, (expansion) => {
      if (!this.included.has(file.path))
        this.included.set(file.path, this.readSource(SourceText.of(file.text).lines, file.path, expansion));
      return bodyOf(this.included.get(file.path)!);
    });
  }

  private substituted(body: readonly BodyLine[], values: ReadonlyMap<string, string>, place: Place): BodyLine[] {
    const charge = (characters: number): void => this.charge(characters, place);
    return body.map(({ text, source }) => {
      charge(text.length);
      return { text: substitute(text, values, this.isAltMacro, charge), source };
    });
  }

  /** False if no further round may follow. */
  private expand(
    kind: Expansion['kind'],
    name: string,
    site: Place,
    linesOf: (expansion: Expansion) => BodyLine[],
  ): boolean {
    const depth = (site.expansion?.depth ?? 0) + 1;
    if (depth > LIMITS.depth) this.stop(`Macros, repeats and includes are nested more than ${LIMITS.depth} deep`, site);
    const expansion = { kind, name, site, depth, first: this.statements.length, end: 0 };
    const lines = linesOf(expansion);
    this.expandedLines += lines.length + 1;
    if (this.expandedLines > LIMITS.lines) this.stop(`The file expands to more than ${LIMITS.lines} lines`, site);
    const isFinished = this.run(lines, expansion);
    expansion.end = this.statements.length;
    return isFinished && !this.isStopped;
  }

  private charge(characters: number, place: Place): void {
    this.expandedCharacters += characters;
    if (this.expandedCharacters > LIMITS.characters)
      this.stop(`The file expands to more than ${LIMITS.characters / 2 ** 20} MiB`, place);
  }

  private stop(reason: string, place: Place): never {
    this.isStopped = this.isIncomplete = true;
    // What was expanded up to here is of no use, and may be huge.
    let outermost = place;
    while (outermost.expansion) {
      this.statements.length = outermost.expansion.first;
      outermost = outermost.expansion.site;
    }
    while (this.statements.at(-1)?.expansion?.site === outermost) this.statements.pop();
    throw new AsmError(`${reason}, so nothing from here on is checked`, place, 'unevaluated');
  }
}

function bodyOf(lines: readonly SourceLine[]): BodyLine[] {
  return lines.map((source) => ({ text: source.text, source }));
}

/** Takes the lines up to the directive that closes the one just read. */
function takeBody(frame: Frame, opener: RegExp, closer: RegExp, closerName: string, place: Place): BodyLine[] {
  const first = frame.next;
  for (let depth = 1; frame.next < frame.lines.length;) {
    const { text } = frame.lines[frame.next++]!;
    depth += Number(opener.test(text)) - Number(closer.test(text));
    if (depth === 0) return frame.lines.slice(first, frame.next - 1).filter((line) => line.text !== '');
  }
  throw new AsmError(`This has no ${closerName}, so nothing below it is checked`, place);
}
