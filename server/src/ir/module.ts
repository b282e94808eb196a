// Reads what matters to MIR out of the embedded LLVM IR; the rest is not checked.
import { getOrCreate } from '../support/get-or-create.ts';
import { BodyReader } from './body-reader.ts';
import type { FunctionBody } from './body.ts';
import { ModuleDefinitions, type Definitions } from './definitions.ts';
import { unescape } from './names.ts';

/** Holds no position, so that edits above it leave it equal. */
export interface IrFunction {
  readonly name: string;
  /** As the IR spells it, such as `amdgpu_kernel`; `ccc` when it names none. */
  readonly callingConvention: string;
  /** Those of its attribute groups too. An attribute without a value maps to ''. */
  readonly attributes: ReadonlyMap<string, string>;
  /** It names an attribute group that the text lacks, as a log's dump of one function does. */
  readonly lacksAttributes: boolean;
  /** It is made up from an assembly file's directives, and has no code. */
  readonly isOfAssembly?: boolean;
  /** From `define` to the closing brace; one line for a declaration. A check that reads them depends on them all. */
  readonly lines: readonly string[];
  readonly body: FunctionBody;
  readonly definitions: Definitions;
}

export interface IrModule {
  readonly triple: string | undefined;
  readonly functions: ReadonlyMap<string, IrFunction>;
  /** The line, within the module's section, of every function, variable and alias. */
  readonly globals: ReadonlyMap<string, number>;
  /** The numbered nodes, as `!3`. */
  readonly metadata: ReadonlySet<string>;
}

const RELEVANT_LINE = /^\s*(?:define\b|declare\b|attributes\b|target triple|[@}])/;
const GLOBAL_NAME = /@(?:"([^"]*)"|([\w.$-]+))/;
const CALLING_CONVENTION = /\b(?:amdgpu_\w+|spir_kernel|spir_func|fastcc|coldcc|cc ?\d+)\b/;
const ATTRIBUTE = /#(\d+)|"([^"]*)"(?:\s*=\s*"([^"]*)")?|([a-z_]+)(?:\([^()]*\))?/g;

const [SPACE, BANG, PERCENT] = [32, 33, 37];

export function parseModule(lines: readonly string[]): IrModule {
  let triple: string | undefined;
  const globals = new Map<string, number>();
  const metadata = new Set<string>();
  const groups = new Map<string, string>();
  const extents: { readonly name: string; readonly start: number; end: number | undefined }[] = [];
  for (let line = 0; line < lines.length; line++) {
    const text = lines[line]!;
    let column = 0;
    while (text.charCodeAt(column) === SPACE) column++;
    const first = text.charCodeAt(column);
    if (first === PERCENT) continue;
    const node = first <= BANG ? /^\s*(!\d+)/.exec(text) : null;
    if (node) metadata.add(node[1]!);
    if (node || !RELEVANT_LINE.test(text)) continue;
    const open = extents.at(-1);
    if (/^\s*\}/.test(text)) {
      if (open) open.end ??= line + 1;
      continue;
    }
    triple ??= /^\s*target triple\s*=\s*"([^"]*)"/.exec(text)?.[1];
    const group = /^\s*attributes\s+#(\d+)\s*=\s*\{(.*)/.exec(text);
    if (group) groups.set(group[1]!, group[2]!);
    const found = group ? null : GLOBAL_NAME.exec(text);
    if (!found) continue;
    const name = found[2] ?? unescape(found[1]!);
    globals.set(name, line);
    if (!/^\s*de/.test(text)) continue;
    if (open) open.end ??= line;
    const isWhole = /^\s*declare/.test(text) || (text.includes('}') && /\}\s*(?:;.*)?$/.test(text));
    extents.push({ name, start: line, end: isWhole ? line + 1 : undefined });
  }

  const functions = new Map<string, IrFunction>();
  const definitions = new ModuleDefinitions(lines);
  const byText = new Map<string, Attributes>();
  for (const { name, start, end } of extents) {
    const own = lines.slice(start, end);
    const nameAt = GLOBAL_NAME.exec(own[0]!)!;
    const callingConvention = CALLING_CONVENTION.exec(own[0]!.slice(0, nameAt.index))?.[0] ?? 'ccc';
    const written = textAfterParameters(own, nameAt.index + nameAt[0].length).replace(/ !\w+ !\d+/g, '');
    const { attributes, lacksAttributes } = getOrCreate(byText, written, () => readAttributes(written, groups));
    const body = new BodyReader(own);
    functions.set(name, { name, callingConvention, attributes, lacksAttributes, lines: own, body, definitions });
  }
  return { triple, functions, globals, metadata };
}

/** Lets a function's new version keep what was read of the old one. */
export function continueIr(old: IrFunction | undefined, ir: IrFunction | undefined): void {
  if (old?.body instanceof BodyReader && ir?.body instanceof BodyReader) ir.body.takeOver(old.body);
}

export type LocalNames = Pick<FunctionBody, 'blocks' | 'values'>;

/** The function that llc makes up for a file without IR has one block. */
const NAMES_WITHOUT_IR: LocalNames = { blocks: new Set(['entry']), values: new Set(['entry']) };

export function localNamesOf(ir: IrFunction | undefined): LocalNames {
  return ir?.body ?? NAMES_WITHOUT_IR;
}

type Attributes = Pick<IrFunction, 'attributes' | 'lacksAttributes'>;

function readAttributes(written: string, groups: ReadonlyMap<string, string>): Attributes {
  const attributes = new Map<string, string>();
  const pending = [written];
  let lacksAttributes = false;
  for (const [depth, text] of pending.entries()) {
    for (const [, group, key, value, keyword] of text.matchAll(ATTRIBUTE)) {
      if (group === undefined) attributes.set((key ?? keyword)!, value ?? '');
      else if (!groups.has(group)) lacksAttributes = true;
      else if (depth === 0) pending.push(groups.get(group)!);
    }
  }
  return { attributes, lacksAttributes };
}

/** The text between the parameter list, which may span lines, and the opening brace. */
function textAfterParameters(lines: readonly string[], column: number): string {
  let depth = 0;
  for (const [index, line] of lines.entries()) {
    for (let position = index === 0 ? column : 0; position < line.length; position++) {
      if (line[position] === '(') depth++;
      if (line[position] === ')' && --depth === 0) return line.slice(position + 1).split(/[{;]/, 1)[0]!;
    }
  }
  return '';
}
