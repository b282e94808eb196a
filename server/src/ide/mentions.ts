// Every place where a virtual register, block, frame object, IR name or global is named.
import { isRegisterOperand } from '../mir/operand.ts';
import type { FunctionText } from '../frontend/mir/function-text.ts';
import type { MachineFunction } from '../mir/machine-function.ts';
import { idOf, itemsAt, scalarAt, type Header, type YamlNode } from '../frontend/mir/header.ts';
import type { LineRange, Position } from '../text/source.ts';
import type { MirDocument, PlacedFunction } from '../workspace/document.ts';
import type { PlacedIr } from '../workspace/log-reader.ts';
import { nearest, operandsOf, spanAt, statementsOn } from './cursor.ts';
import { canonical, namesInBody, namesInHeader, namesInIr, type Name, type NameKind } from '../frontend/mir/names.ts';
import { asMir } from '../frontend/mir/mir-function.ts';
import { OBJECT_LISTS } from '../frontend/mir/function-info.ts';
import { forEachInSteps, type Steps } from '../support/in-steps.ts';

export interface Mention extends Name {
  /** Within the file. */
  readonly line: number;
  /** `value` is a whole value of the header, which YAML's rules spell. */
  readonly place: 'body' | 'header' | 'value' | 'ir';
}

/** A name at a position, and the function whose name it is unless it is global. */
export interface Named {
  readonly mention: Mention;
  readonly placed: PlacedFunction | undefined;
  readonly ir: LineRange | undefined;
}

/** The lists of the header whose rows declare something by its `id`. */
const DECLARING_LISTS: Partial<Record<NameKind, readonly string[]>> = {
  virtual: ['registers'],
  ...OBJECT_LISTS,
};

/** On the `loop` of `%bb.1.loop` there are two: the block, and then the IR's name. */
export function namesAt(document: MirDocument, { line, character }: Position): Named[] {
  if (document.source.list.at(line) === undefined || document.outline.surroundings.assembly) return [];
  let placed = document.functionAt(line);
  const module = moduleOf(document, line);
  let ir: LineRange | undefined;
  let mentions: Mention[] = [];
  if (placed) {
    ir = irOf(module, placed.unit.text.name);
    mentions = mentionsOnLine(document, placed, line - placed.start);
    const { body } = placed.unit.text;
    if (line - placed.start < body.start || line - placed.start >= body.end) {
      const text = document.source.list.at(line)!;
      const values = headerValues(placed, undefined, (written) => text.includes(written));
      mentions.push(...values.filter((mention) => mention.line === line));
    }
  } else if (module) {
    const name = irFunctionAt(module, line);
    ir = name === undefined ? undefined : irOf(module, name);
    placed = document.outline.functions.find(({ unit, part }) => part.ir === module && unit.text.name === name);
    mentions = namesInIr(module.lines[line - module.start]!).map((each) => ({ ...each, line, place: 'ir' }));
  }
  const outer = spanAt(mentions, character);
  const found = mentions.filter((each) => each === outer || (each.end === outer?.end && each.start <= character));
  return found.map((mention) => ({ mention, placed, ir }));
}

export interface Search {
  /** Whole sections. Without it, a global is sought in the whole file. */
  readonly within?: LineRange | undefined;
  /** Only about so many lines of a section are read: those nearest to the name. */
  readonly most?: number;
}

/** In the order of the text. */
export function mentionsOf(document: MirDocument, named: Named, { within, most = Infinity }: Search = {}): Mention[] {
  const { kind, text, line: origin } = named.mention;
  const module = moduleWith(document, named.mention);
  const isSame = (other: Name): boolean => other.kind === kind && other.text === text;
  const isSought = ({ start }: LineRange): boolean => !within || isWithin(within, start);
  const candidates = (
    { start, end }: LineRange,
    textOf: (line: number) => string,
    isIr: boolean,
  ): readonly number[] => {
    const mayMention = lineTest(kind, text, isIr);
    const found: number[] = [];
    for (let line = start; line < end; line++) if (mayMention(textOf(line))) found.push(line);
    return nearest(found, (line) => line, origin, most);
  };

  const irLine = (line: number): string => module!.lines[line - module!.start]!;
  const ir = kind === 'global' ? module : kind === 'ir' ? named.ir : undefined;
  const inIr = (ir && isSought(ir) ? candidates(ir, irLine, true) : []).flatMap((line) =>
    namesInIr(irLine(line)).flatMap((name): Mention[] => (isSame(name) ? [{ ...name, line, place: 'ir' }] : [])),
  );
  const functions = kind === 'global' ? functionsSharing(document, module) : named.placed ? [named.placed] : [];
  const inFunctions = functions
    .filter(isSought)
    .flatMap((placed) => [
      ...headerValues(placed, kind, (written) => written.endsWith(text)).filter(isSame),
      ...candidates(placed, (line) => placed.unit.text.lines[line - placed.start]!, false).flatMap((line) =>
        mentionsOnLine(document, placed, line - placed.start).filter(isSame),
      ),
    ]);
  return inIr.concat(inFunctions).sort((a, b) => a.line - b.line || a.start - b.start);
}

/** Those whose globals are the IR's. The dumps of a log all speak of one program. */
function functionsSharing({ outline }: MirDocument, module: PlacedIr | undefined): PlacedFunction[] {
  return outline.functions.filter(({ part }) => part.ir === module || part.invocation);
}

/** Of every name of one kind in a function. */
export function* mentionsOfKind(document: MirDocument, placed: PlacedFunction, kind: NameKind): Steps<Mention[]> {
  const found: Mention[] = [];
  for (const column of columnsOf(placed, kind, () => true))
    yield* forEachInSteps(column.rows, (row) => found.push(...valueIn(row, column, placed, () => true)));
  yield* forEachInSteps(placed.unit.text.lines, (_, line) => {
    for (const mention of mentionsOnLine(document, placed, line)) if (mention.kind === kind) found.push(mention);
  });
  return found;
}

/** The header's row that declares a register, a frame object, a constant or a jump table. */
export function declarationOf({ header }: FunctionText, kind: NameKind, id: string): YamlNode | undefined {
  return rowsOf(header, kind, (written) => written.endsWith(id) && canonical(written) === id)[0];
}

/** There may be tens of thousands, and an id is far cheaper to get than its range. */
function rowsOf(header: Header, kind: NameKind, isSought: (id: string) => boolean): readonly YamlNode[] {
  const path = DECLARING_LISTS[kind];
  return path ? itemsAt(header, ...path).filter((row) => isSought(idOf(row) ?? '')) : [];
}

/** The IR that holds a line, or that belongs to the function there. Without a line, that of the file's first part. */
export function moduleOf(document: MirDocument, line?: number): PlacedIr | undefined {
  const { parts } = document.outline;
  if (line === undefined) return parts[0]!.ir;
  const placed = document.functionAt(line);
  return placed ? placed.part.ir : parts.flatMap(({ ir }) => [ir, ir?.whole]).find((ir) => isWithin(ir, line));
}

/** Where the IR defines or declares a function. */
export function irOf(module: PlacedIr | undefined, name: string): LineRange | undefined {
  const ir = module?.module.functions.get(name);
  if (!module || !ir) return undefined;
  const start = module.start + module.module.globals.get(name)!;
  return { start, end: start + ir.lines.length };
}

/** The IR in which to look for a global. A log's dump of one function leaves the others to the module before it. */
export function moduleWith(document: MirDocument, { kind, text, line }: Mention): PlacedIr | undefined {
  const module = moduleOf(document, line);
  return kind === 'global' && module?.whole && !module.module.globals.has(text) ? module.whole : module;
}

function isWithin(range: LineRange | undefined, line: number): boolean {
  return range !== undefined && range.start <= line && line < range.end;
}

function irFunctionAt(module: PlacedIr, line: number): string | undefined {
  return [...module.module.functions.keys()].find((name) => isWithin(irOf(module, name), line));
}

/** Rules out nearly every line without reading its names. */
function lineTest(kind: NameKind, text: string, isIr: boolean): (line: string) => boolean {
  // A name with escapes is not spelt as it reads.
  const needle = /^[\w.$-]+$/.test(text) ? text : '"';
  if (!/^\d+$/.test(needle)) return (line) => line.includes(needle);
  const prefixes: Partial<Record<NameKind, string>> = {
    virtual: '%',
    global: '@',
    block: String.raw`bb\.`,
    ir: isIr ? String.raw`(?:%|^\s*)` : String.raw`%ir(?:-block)?\.`,
  };
  const pattern = new RegExp(String.raw`${prefixes[kind] ?? `%${kind}\\.`}"?0*${needle}(?!\d)`);
  return isIr ? (line) => line.includes(needle) && pattern.test(line) : (line) => pattern.test(line);
}

/** `line` counts within the function. */
function mentionsOnLine(document: MirDocument, placed: PlacedFunction, line: number): Mention[] {
  const { lines, body } = placed.unit.text;
  const isBody = body.start <= line && line < body.end;
  const place = isBody ? 'body' : 'header';
  let names = isBody ? namesInBody(lines[line]!) : namesInHeader(lines[line]!);
  if (isBody && names.some(({ kind }) => kind === 'virtual'))
    names = withAccess(document.contextOf(placed).fn, line, names);
  return names.map((name) => ({ ...name, line: placed.start + line, place }));
}

/** Marks the virtual registers that are written, and drops the physical ones of the old `%vgpr0` spelling. */
function withAccess(fn: MachineFunction, line: number, names: readonly Name[]): Name[] {
  const statements = statementsOn(fn, line);
  const written = statements
    .filter((statement) => statement.kind === 'operation')
    .flatMap((operation) =>
      operandsOf(operation).flatMap((operand) =>
        isRegisterOperand(operand) && operand.isDef ? [operation.spanOf(operand.nameSpan).start] : [],
      ),
    );
  const { isa, dialect } = asMir(fn).reader;
  return names.flatMap((name) => {
    if (name.kind !== 'virtual') return [name];
    // Without statements, the line is within a block comment.
    if (statements.length === 0 || (dialect.percentRegisters && (name.text === 'noreg' || isa.register(name.text))))
      return [];
    return [{ ...name, isDefinition: written.includes(name.start) }];
  });
}

/** The names that the header gives without a sigil. */
function headerValues(
  placed: PlacedFunction,
  onlyKind: NameKind | undefined,
  isSought: (written: string) => boolean,
): Mention[] {
  return columnsOf(placed, onlyKind, isSought).flatMap((column) =>
    column.rows.flatMap((row) => valueIn(row, column, placed, isSought)),
  );
}

/** A key of the header whose values are names, and the rows that may have it. */
interface Column extends Pick<Name, 'kind' | 'isDefinition'> {
  readonly key: string;
  readonly rows: readonly YamlNode[];
}

function columnsOf(
  { unit }: PlacedFunction,
  onlyKind: NameKind | undefined,
  isSought: (written: string) => boolean,
): Column[] {
  const { header } = unit.text;
  const columns: Column[] = [
    { kind: 'global', rows: [header], key: 'name', isDefinition: true },
    { kind: 'global', rows: itemsAt(header, 'calledGlobals'), key: 'callee', isDefinition: false },
    { kind: 'ir', rows: itemsAt(header, 'stack'), key: 'name', isDefinition: false },
  ];
  for (const kind of onlyKind ? [onlyKind] : (Object.keys(DECLARING_LISTS) as NameKind[]))
    columns.push({ kind, rows: rowsOf(header, kind, isSought), key: 'id', isDefinition: true });
  return columns.filter(({ kind }) => !onlyKind || kind === onlyKind);
}

function valueIn(
  row: YamlNode,
  { kind, key, isDefinition }: Column,
  { start }: PlacedFunction,
  isSought: (written: string) => boolean,
): Mention[] {
  const scalar = scalarAt(row, key);
  if (!scalar?.value || !isSought(scalar.value)) return [];
  const { start: from, end: to } = scalar.range;
  if (from.line !== to.line) return [];
  const bare = { start: from.character, end: to.character };
  const text = key === 'id' ? canonical(scalar.value) : scalar.value;
  return [{ kind, text, ...bare, bare, isDefinition, line: start + from.line, place: 'value' }];
}
