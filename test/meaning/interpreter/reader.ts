// Reads MIR as llc prints it. Nothing in this folder uses the product, not even its parser or its tables, so that no
// fault can be in both.

export interface Operand {
  /** Without flags. */
  readonly text: string;
  readonly flags: readonly string[];
  readonly isDef: boolean;
  readonly isImplicit: boolean;
  /** The 16-bit lanes that a register operand names. */
  readonly lanes: readonly string[];
  /** Those of the whole virtual register. */
  readonly allLanes: readonly string[];
  readonly isVector: boolean;
}

export interface Instruction {
  readonly opcode: string;
  readonly defs: readonly Operand[];
  readonly uses: readonly Operand[];
  readonly explicit: readonly Operand[];
  readonly memory: readonly string[];
}

export interface Block {
  readonly name: string;
  readonly lines: string[];
  successors: string[];
}

const FLAGS = /^(?:(?:implicit-def|implicit|def|dead|killed|undef|internal|early-clobber|renamable|debug-use) )*/;
const HALVES: Record<string, string[]> = { vcc: ['vcc_lo', 'vcc_hi'], exec: ['exec_lo', 'exec_hi'] };
const range = (start: number, end: number) => Array.from({ length: end - start }, (_, at) => start + at);

/** The first function of a file. */
export class Program {
  readonly blocks = new Map<string, Block>();
  readonly ir: string;
  readonly gpu: string;
  /** Its registers are allocated and its waits are in place. */
  readonly isFinished: boolean;
  private readonly classes = new Map<string, string>();
  private readonly writers = new Map<string, Set<Block>>();
  private readonly parsed = new Map<string, Instruction>();

  constructor(text: string) {
    const start = text.search(/^name:/m);
    const body = text.slice(text.indexOf('\nbody:', start)).split(/^\.\.\./m)[0]!;
    this.ir = text.slice(0, start);
    this.gpu = /-mcpu=gfx(\w+)/.exec(text)![1]!;
    this.isFinished = !/%\d/.test(body) && /S_WAIT/.test(body);
    for (const [, id, name] of text.slice(start).matchAll(/(?:id: |%)(\d+)(?:, class: |(?:\.\w+)?:)(\w+)/g)) {
      this.classes.set(id!, name!);
    }
    let block: Block | undefined;
    for (const line of body.split('\n').map((each) => each.replace(/\/\*.*?\*\/|;[^"]*$/g, '').trim())) {
      const label = /^bb\.\d+/.exec(line)?.[0];
      if (label) this.blocks.set(label, (block = { name: label, lines: [], successors: [] }));
      else if (block && line.startsWith('successors:')) block.successors = line.match(/bb\.\d+/g) ?? [];
      else if (block && !/^(?:liveins:|\}?$)/.test(line)) block.lines.push(line);
      for (const name of line.match(/%\d+(?=.* = )|(?<=def )%\d+/g) ?? []) {
        this.writers.set(name, (this.writers.get(name) ?? new Set<Block>()).add(block!));
      }
    }
  }

  instructionsOf({ lines }: Block) {
    return lines.map((line) => this.parsed.get(line) ?? this.parsed.set(line, this.parse(line)).get(line)!);
  }

  /** A virtual register that no other block writes has no value when the block starts. */
  mayEnter(block: Block, lane: string) {
    const writers = this.writers.get(lane.split(':')[0]!);
    return !writers || writers.size > 1 || !writers.has(block);
  }

  private parse(line: string): Instruction {
    const [code, memory = ''] = line.replace(/ \{$/, '').split(' :: ');
    const [, results = '', opcode = '', rest = ''] = /^(?:([^"]*?) = )?(?:[a-z-]+ )*(\w+)(.*)/.exec(code!) ?? [];
    const operands = [
      ...fieldsOf(results).map((field) => this.operand(field, true)),
      ...fieldsOf(rest)
        .filter((field) => !/^(?:debug-|pcsections|mmra)/.test(field))
        .map((field) => this.operand(field, false)),
    ];
    const uses = operands.filter(({ isDef }) => !isDef);
    const explicit = uses.filter(({ isImplicit }) => !isImplicit);
    return { opcode, defs: operands.filter(({ isDef }) => isDef), uses, explicit, memory: fieldsOf(memory) };
  }

  private operand(field: string, isResult: boolean): Operand {
    const prefix = FLAGS.exec(field)![0];
    const [flags, text] = [prefix.split(' '), field.slice(prefix.length)];
    const isDef = isResult || flags.includes('def') || flags.includes('implicit-def');
    const common = { text, flags, isDef, isImplicit: prefix.includes('implicit') };
    const [, id, part] = /^%(\d+)(?:\.(\w+))?/.exec(text) ?? [];
    if (id === undefined) {
      const lanes = physicalLanes(/^\$(\w+)/.exec(text)?.[1]);
      return { ...common, lanes, allLanes: lanes, isVector: /^\$[va]gpr/.test(text) };
    }
    const name = this.classes.get(id) ?? '';
    const bits = Number(/_(16|32|\d{2,4})/.exec(name.replace('_lo16', '_16'))?.[1] ?? 32);
    const lanesAt = (numbers: number[]) => numbers.map((lane) => `%${id}:${lane}`);
    const allLanes = lanesAt(range(0, Math.ceil(bits / 16)));
    const dwords = (part?.match(/(?<=sub)\d+/g) ?? ['0']).map(Number);
    const lanes = part ? lanesAt(dwords.flatMap((dword) => halvesOf(part).map((half) => 2 * dword + half))) : allLanes;
    return { ...common, lanes, allLanes, isVector: /^[va]/.test(name) };
  }
}

function halvesOf(name: string) {
  return name.endsWith('lo16') ? [0] : name.endsWith('hi16') ? [1] : [0, 1];
}

export function physicalLanes(name: string | undefined) {
  if (!name || /^(?:noreg|sgpr_null)/.test(name)) return [];
  const dwords = name.match(/(?:[vas]gpr|ttmp)\d+/g) ?? HALVES[name] ?? [name];
  return dwords.flatMap((dword) => halvesOf(name).map((half) => `$${dword}:${half}`));
}

/** Splits at the commas that no bracket or quote holds. */
export function fieldsOf(text: string) {
  const fields = [''];
  let depth = 0;
  for (const [token] of text.matchAll(/"[^"]*"|[^",()[\]]+|./g)) {
    if (token === '(' || token === '[') depth++;
    if (token === ')' || token === ']') depth--;
    if (token === ',' && depth === 0) fields.push('');
    else fields[fields.length - 1] += token;
  }
  return fields.map((field) => field.trim()).filter((field) => field !== '');
}
