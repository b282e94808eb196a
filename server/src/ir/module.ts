// Reads what matters to MIR out of the embedded LLVM IR; the rest is not checked.
import { ModuleDefinitions } from './definitions.ts';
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
  /** From `define` to the closing brace; one line for a declaration. */
  readonly lines: readonly string[];
  readonly definitions: ModuleDefinitions;
}

export interface IrModule {
  readonly triple: string | undefined;
  readonly functions: ReadonlyMap<string, IrFunction>;
  /** The line, within the module's section, of every function, variable and alias. */
  readonly globals: ReadonlyMap<string, number>;
  /** The numbered nodes, as `!3`. */
  readonly metadata: readonly string[];
}

const RELEVANT_LINE = /^\s*(?:define\b|declare\b|attributes\b|target triple|@|!\d)/;
const GLOBAL_NAME = /@(?:"([^"]*)"|([\w.$-]+))/;
const CALLING_CONVENTION = /\b(?:amdgpu_\w+|spir_kernel|spir_func|fastcc|coldcc|cc ?\d+)\b/;
const ATTRIBUTE = /#(\d+)|"([^"]*)"(?:\s*=\s*"([^"]*)")?|([a-z_]+)(?:\([^()]*\))?/g;

export function parseModule(lines: readonly string[]): IrModule {
  let triple: string | undefined;
  const globals = new Map<string, number>();
  const metadata: string[] = [];
  const groups = new Map<string, string>();
  const starts: { name: string; line: number }[] = [];
  lines.forEach((text, line) => {
    if (!RELEVANT_LINE.test(text)) return;
    const node = /^\s*(!\d+)/.exec(text);
    if (node) return void metadata.push(node[1]!);
    triple ??= /^\s*target triple\s*=\s*"([^"]*)"/.exec(text)?.[1];
    const group = /^\s*attributes\s+#(\d+)\s*=\s*\{(.*)/.exec(text);
    if (group) return void groups.set(group[1]!, group[2]!);
    const found = GLOBAL_NAME.exec(text);
    if (!found) return;
    const name = found[2] ?? unescape(found[1]!);
    globals.set(name, line);
    if (/^\s*de/.test(text)) starts.push({ name, line });
  });

  const functions = new Map<string, IrFunction>();
  const definitions = new ModuleDefinitions(lines);
  starts.forEach(({ name, line }, index) => {
    functions.set(name, readFunction(name, lines.slice(line, starts[index + 1]?.line), groups, definitions));
  });
  return { triple, functions, globals, metadata };
}

export function isSameIrFunction(a: IrFunction | undefined, b: IrFunction | undefined): boolean {
  const digest = (ir: IrFunction): string => JSON.stringify([ir.lines, [...ir.attributes]]);
  return (
    a === b || (a !== undefined && b !== undefined && digest(a) === digest(b) && a.definitions.equals(b.definitions))
  );
}

/** Numbers are left out. */
export interface LocalNames {
  readonly blocks: ReadonlySet<string>;
  /** Arguments, instructions and the blocks that are branched to; also the named types that the function mentions. */
  readonly values: ReadonlySet<string>;
}

const BLOCK_LABEL = /[\n{][ \t]*(?:"([^"\n]*)"|([a-zA-Z_.$-][\w.$-]*)):/g;
const LOCAL_NAME = /%(?:"([^"\n]*)"|([a-zA-Z_.$-][\w.$-]*))/g;
const localNames = new WeakMap<IrFunction, LocalNames>();
/** The function that llc makes up for a file without IR has one block. */
const NAMES_WITHOUT_IR: LocalNames = { blocks: new Set(['entry']), values: new Set(['entry']) };

export function localNamesOf(ir: IrFunction | undefined): LocalNames {
  if (!ir) return NAMES_WITHOUT_IR;
  if (!localNames.has(ir)) {
    let [blocks, values]: (Set<string> | undefined)[] = [];
    const namesBy = (pattern: RegExp): string[] =>
      Array.from(ir.lines.join('\n').matchAll(pattern), ([, quoted, plain]) => plain ?? unescape(quoted!));
    localNames.set(ir, {
      get blocks() {
        return (blocks ??= new Set(namesBy(BLOCK_LABEL)));
      },
      get values() {
        return (values ??= new Set(namesBy(LOCAL_NAME)));
      },
    });
  }
  return localNames.get(ir)!;
}

function readFunction(
  name: string,
  following: readonly string[],
  groups: ReadonlyMap<string, string>,
  definitions: ModuleDefinitions,
): IrFunction {
  const first = following[0]!;
  const isWhole = /^\s*declare/.test(first) || /\}\s*(?:;.*)?$/.test(first);
  const length = isWhole ? 1 : following.findIndex((line) => /^\s*\}/.test(line)) + 1;
  const lines = following.slice(0, length || undefined);
  const nameAt = GLOBAL_NAME.exec(first)!;
  const callingConvention = CALLING_CONVENTION.exec(first.slice(0, nameAt.index))?.[0] ?? 'ccc';

  const attributes = new Map<string, string>();
  const pending = [textAfterParameters(lines, nameAt.index + nameAt[0].length)];
  let lacksAttributes = false;
  for (const [depth, text] of pending.entries()) {
    for (const [, group, key, value, keyword] of text.matchAll(ATTRIBUTE)) {
      if (group === undefined) attributes.set((key ?? keyword)!, value ?? '');
      else if (!groups.has(group)) lacksAttributes = true;
      else if (depth === 0) pending.push(groups.get(group)!);
    }
  }
  return { name, callingConvention, attributes, lacksAttributes, lines, definitions };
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
