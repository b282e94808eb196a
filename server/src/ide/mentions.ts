// Every place where a virtual register, block, frame object, IR name or global is named.
import { isRegisterOperand } from '../ir/operand.ts';
import type { FunctionText, MachineFunction } from '../ir/machine-function.ts';
import { itemsAt, scalarAt, type YamlNode, type YamlScalar } from '../syntax/header.ts';
import { endOfSection } from '../syntax/sections.ts';
import type { LineRange, Position } from '../syntax/source.ts';
import type { MirDocument, PlacedFunction } from '../workspace/document.ts';
import { operandsOf, spanAt, statementsOn } from './cursor.ts';
import { canonical, namesInBody, namesInHeader, namesInIr, type Name, type NameKind } from './names.ts';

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
  stack: ['stack'],
  'fixed-stack': ['fixedStack'],
  const: ['constants'],
  'jump-table': ['jumpTable', 'entries'],
};

/** On the `loop` of `%bb.1.loop` there are two: the block, and then the IR's name. */
export function namesAt(document: MirDocument, { line, character }: Position): Named[] {
  const text = document.source.lines[line];
  if (text === undefined) return [];
  let placed = document.functionAt(line);
  let ir: LineRange | undefined;
  let mentions: Mention[] = [];
  if (placed) {
    ir = irOf(document, placed.unit.text.name);
    mentions = mentionsOnLine(document, placed, line - placed.start);
    const { body } = placed.unit.text;
    if (line - placed.start < body.start || line - placed.start >= body.end) {
      mentions.push(...headerValues(placed).filter((mention) => mention.line === line));
    }
  } else if (isWithin(moduleOf(document), line)) {
    const name = irFunctionAt(document, line);
    ir = name === undefined ? undefined : irOf(document, name);
    placed = document.outline.functions.find(({ unit }) => unit.text.name === name);
    mentions = namesInIr(text).map((each) => ({ ...each, line, place: 'ir' }));
  }
  const outer = spanAt(mentions, character);
  const found = mentions.filter((each) => each === outer || (each.end === outer?.end && each.start <= character));
  return found.map((mention) => ({ mention, placed, ir }));
}

/** In the order of the text. `within` limits the search for a global, which would else cover the file. */
export function mentionsOf(document: MirDocument, { mention, placed, ir }: Named, within?: LineRange): Mention[] {
  const { kind, text } = mention;
  const isSame = (other: Name): boolean => other.kind === kind && other.text === text;
  // A name with escapes is not spelt as it reads.
  const needle = /^[\w.$-]+$/.test(text) ? text : '"';
  const { lines } = document.source;
  const found: Mention[] = [];

  const irLines = kind === 'global' ? moduleOf(document) : kind === 'ir' ? ir : undefined;
  if (irLines && (!within || isWithin(within, irLines.start))) {
    for (let line = irLines.start; line < irLines.end; line++) {
      if (!lines[line]!.includes(needle)) continue;
      for (const name of namesInIr(lines[line]!)) if (isSame(name)) found.push({ ...name, line, place: 'ir' });
    }
  }
  const functions = kind === 'global' ? document.outline.functions : placed ? [placed] : [];
  const mayMention = lineTest(kind, needle);
  for (const each of functions) {
    if (within && !isWithin(within, each.start)) continue;
    found.push(...headerValues(each, kind, text));
    for (let line = each.start; line < each.end; line++) {
      if (mayMention(lines[line]!)) found.push(...mentionsOnLine(document, each, line - each.start).filter(isSame));
    }
  }
  return found.sort((a, b) => a.line - b.line || a.start - b.start);
}

/** The header's row that declares a register, a frame object, a constant or a jump table. */
export function declarationOf({ header }: FunctionText, kind: NameKind, id: string): YamlNode | undefined {
  const path = DECLARING_LISTS[kind];
  return path && itemsAt(header, ...path).find((row) => isValue(scalarAt(row, 'id'), id));
}

export function moduleOf(document: MirDocument): LineRange | undefined {
  const { surroundings, moduleStart } = document.outline;
  return surroundings.module && { start: moduleStart, end: endOfSection(document.source.lines, moduleStart) };
}

/** Where the IR defines or declares a function. */
export function irOf(document: MirDocument, name: string): LineRange | undefined {
  const { surroundings, moduleStart } = document.outline;
  const ir = surroundings.module?.functions.get(name);
  const start = moduleStart + (surroundings.module?.globals.get(name) ?? 0);
  return ir && { start, end: start + ir.lines.length };
}

export function isWithin(range: LineRange | undefined, line: number): boolean {
  return range !== undefined && range.start <= line && line < range.end;
}

function irFunctionAt(document: MirDocument, line: number): string | undefined {
  const names = document.outline.surroundings.module?.functions.keys() ?? [];
  return [...names].find((name) => isWithin(irOf(document, name), line));
}

/** Rules out nearly every line without reading its names. */
function lineTest(kind: NameKind, needle: string): (line: string) => boolean {
  if (!/^\d+$/.test(needle)) return (line) => line.includes(needle);
  const prefixes: Partial<Record<NameKind, string>> = { virtual: '%', global: '@', block: 'bb\\.', ir: '\\.' };
  const pattern = new RegExp(`${prefixes[kind] ?? `%${kind}\\.`}"?0*${needle}(?!\\d)`);
  return (line) => pattern.test(line);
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
  const operands = statements.flatMap((statement) => (statement.kind === 'operation' ? operandsOf(statement) : []));
  const { isa, dialect } = fn.reader;
  return names.flatMap((name) => {
    if (name.kind !== 'virtual') return [name];
    // Without statements, the line is within a block comment.
    if (statements.length === 0 || (dialect.percentRegisters && (name.text === 'noreg' || isa.register(name.text))))
      return [];
    const operand = operands.filter(isRegisterOperand).find(({ nameStart }) => nameStart === name.start);
    return [{ ...name, isDefinition: operand?.isDef ?? false }];
  });
}

/** The names that the header gives without a sigil: all of them, or those of one symbol. */
function headerValues({ start, unit }: PlacedFunction, onlyKind?: NameKind, onlyText?: string): Mention[] {
  const { header } = unit.text;
  const found: Mention[] = [];
  const add = (kind: NameKind, rows: readonly YamlNode[], key: string, isDefinition: boolean): void => {
    if (onlyKind && kind !== onlyKind) return;
    for (const row of rows) {
      const scalar = scalarAt(row, key);
      if (!scalar?.value || (onlyText !== undefined && !isValue(scalar, onlyText))) continue;
      const { start: from, end: to } = scalar.range;
      if (from.line !== to.line) continue;
      const bare = { start: from.character, end: to.character };
      const text = key === 'id' ? canonical(scalar.value) : scalar.value;
      found.push({ kind, text, ...bare, bare, isDefinition, line: start + from.line, place: 'value' });
    }
  };
  add('global', [header], 'name', true);
  add('global', itemsAt(header, 'calledGlobals'), 'callee', false);
  add('ir', itemsAt(header, 'stack'), 'name', false);
  for (const [kind, path] of Object.entries(DECLARING_LISTS))
    add(kind as NameKind, itemsAt(header, ...path), 'id', true);
  return found;
}

function isValue(scalar: YamlScalar | undefined, text: string): boolean {
  return (
    scalar !== undefined && (scalar.value === text || (scalar.value[0] === '0' && canonical(scalar.value) === text))
  );
}
