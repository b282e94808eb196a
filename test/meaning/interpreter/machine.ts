// Runs one block on symbolic values.
import { accessOf, type Access, type Piece } from './accesses.ts';
import { Counters } from './counters.ts';
import type { Address } from './ir-addresses.ts';
import { physicalLanes, type Block, type Instruction, type Operand, type Program } from './reader.ts';
import { UNDEFINED, type Value, type Values } from './values.ts';

const NO_EFFECT = /^(?:BUNDLE|DBG_|S_NOP|V_NOP|S_DELAY_ALU|S_CLAUSE|SCHED_|IGLP_OPT|S_SETPRIO|S_INST_PREFETCH)/;
const BARRIER = /^S_BARRIER(?:_SIGNAL\w*)?$/;
/** No access may pass one of these. */
const FENCE = /^(?:S_BARRIER(?:_SIGNAL\w*|_WAIT)?|ATOMIC_FENCE|G_FENCE|SI_CALL|S_CBRANCH\w+)$/;
const LEAVES = /^(?:S_ENDPGM|S_BRANCH|G_BR|S_SETPC_B64\w*|SI_RETURN\w*|SI_TCRETURN\w*)$/;
const SIDE_EFFECT = /ATOMIC|^(?:S_SENDMSG|S_SETREG|SI_IF|SI_ELSE|SI_LOOP|G_BRCOND)/;
const EXEC = physicalLanes('exec');
const CALL_CLOBBERS = Array.from({ length: 30 }, (_, number) => physicalLanes(`vgpr${number}_sgpr${number}`)).flat();

export class Machine {
  readonly registers = new Map<string, Value>();
  /** Each names the stores that it overwrote, so their order matters only where they meet. */
  readonly stores: Value[] = [];
  /** What must happen in order: side effects, position exports, and other exports. */
  readonly sequences: Value[][] = [[], [], []];
  /** For each barrier, the accesses to LDS that may still be under way when other waves pass it. */
  readonly races: Value[][] = [];
  /** The registers that are read after `killed` or `dead`, and those that are read before their load is awaited. */
  readonly staleFlags: string[] = [];
  readonly earlyReads: string[] = [];

  private readonly program: Program;
  private readonly values: Values;
  private readonly addressOf: (pointer: string) => Address;
  private readonly block: Block;
  private readonly counters: Counters;
  private readonly lastStores = new Map<string, Value>();
  private readonly ended = new Set<string>();
  /** By a value's low half: the constant that it adds to a base. A constant has an empty base. */
  private readonly sums = new Map<Value, { base: Value[]; constant: number }>();
  private fences = 0;
  private encoding = { msb: 0, index: [] as Value[] };
  private sinceGetPc = 0;

  constructor(program: Program, block: Block, values: Values, addressOf: (pointer: string) => Address) {
    [this.program, this.values, this.addressOf] = [program, values, addressOf];
    this.block = block;
    this.counters = new Counters(program.gpu);
    for (const instruction of program.instructionsOf(block)) {
      this.step(instruction);
      if (LEAVES.test(instruction.opcode)) break;
    }
  }

  valueOf(lane: string) {
    return this.registers.get(lane) ?? (this.program.mayEnter(this.block, lane) ? this.values.of(lane) : UNDEFINED);
  }

  private get exec() {
    return this.values.of('exec', ...EXEC.map((lane) => this.valueOf(lane)));
  }

  private step(instruction: Instruction) {
    const { opcode, defs, uses, explicit } = instruction;
    if (!/^(?:BUNDLE|DBG_|SCHED_|IGLP_OPT)/.test(opcode))
      this.sinceGetPc = opcode.startsWith('S_GETPC') ? 0 : this.sinceGetPc + 1;
    if (opcode.startsWith('S_WAIT')) return this.counters.wait(instruction);
    if (NO_EFFECT.test(opcode) || (opcode === 'V_MOV_B32_e32' && defs[0]!.text === explicit[0]!.text)) return;
    this.checkReads(instruction);
    const isCopy = opcode === 'COPY' || opcode === 'REG_SEQUENCE';
    const isMasked = isCopy ? defs[0]!.isVector : uses.some(({ text, isImplicit }) => isImplicit && text === '$exec');
    const exec = isMasked ? this.exec : undefined;
    const access = accessOf(instruction, this.program.gpu);
    const results = access
      ? [this.access(instruction, access, exec)]
      : (isCopy && this.copy(instruction, exec)) || this.compute(instruction, exec);

    // An encoding has eight bits for its destination; with the wrong high bits it overwrites some other VGPR.
    const destination = /^\$vgpr(\d+)/.exec(defs[0]?.isImplicit ? '' : (defs[0]?.text ?? ''))?.[1];
    if (destination && Number(destination) >> 8 !== this.encoding.msb >> 6)
      this.stores.push(this.values.of('stray write'));
    for (const { flags, lanes } of uses)
      if (flags.includes('killed') && !flags.includes('undef')) for (const lane of lanes) this.ended.add(lane);
    if (opcode === 'SI_CALL') for (const lane of CALL_CLOBBERS) this.registers.set(lane, UNDEFINED);
    // A tuple's implicit definition only says that it is live.
    const named = new Set(defs.filter(({ isImplicit }) => !isImplicit).flatMap(({ lanes }) => lanes));
    const isMarker = ({ isImplicit, text }: Operand) => isImplicit && named.size > 0 && /gpr\d+_/.test(text);
    for (const { flags, allLanes, text } of defs) {
      if (flags.includes('undef') && text.startsWith('%'))
        for (const lane of allLanes) this.registers.set(lane, UNDEFINED);
    }
    defs.forEach((def, at) => this.write(def, isMarker(def) && opcode !== 'SI_CALL' ? undefined : results[at], exec));
  }

  private checkReads({ opcode, uses }: Instruction) {
    if (opcode === 'PHI') return;
    const loading = new Set(this.program.isFinished ? this.counters.outstanding.flatMap(({ lanes }) => lanes) : []);
    for (const { flags, lanes, text, isImplicit } of uses) {
      if (flags.includes('undef') || isImplicit) continue;
      if (lanes.every((lane) => this.ended.has(lane)) && /^(?:%|\$[va]gpr)\d/.test(text)) this.staleFlags.push(text);
      if (lanes.some((lane) => loading.has(lane)) && /^[VS]_|^(?:DS_WRITE|GLOBAL_STORE)/.test(opcode))
        this.earlyReads.push(text);
    }
  }

  private read({ lanes, flags, text }: Operand, exec: Value | undefined) {
    if (lanes.length === 0) return [this.values.of(text.includes('rel32') ? `${text} at ${this.sinceGetPc}` : text)];
    const values = lanes.map((lane) => (flags.includes('undef') ? UNDEFINED : this.valueOf(lane)));
    return exec === undefined ? values : values.map((value) => this.values.under(exec, value));
  }

  private write({ lanes, flags, isVector }: Operand, result: readonly Value[] | undefined, exec: Value | undefined) {
    lanes.forEach((lane, at) => {
      if (flags.includes('dead')) this.ended.add(lane);
      else this.ended.delete(lane);
      if (!result) return;
      const value = result[at] ?? UNDEFINED;
      this.registers.set(lane, isVector && exec ? this.values.masked(exec, value, this.valueOf(lane)) : value);
    });
  }

  private copy({ opcode, defs, explicit }: Instruction, exec: Value | undefined) {
    const sources = opcode === 'COPY' ? [0] : explicit.map((_, at) => at).filter((at) => at % 2 === 0);
    const placeOf = (at: number) => Number(/sub(\d+)/.exec(explicit[at + 1]?.text.replace('%subreg', '') ?? '')?.[1]);
    const halves = sources.sort((a, b) => placeOf(a) - placeOf(b)).flatMap((at) => this.read(explicit[at]!, exec));
    return halves.length === defs[0]!.lanes.length ? [halves] : undefined;
  }

  /** Any other instruction is an unknown function of all that it reads. */
  private compute(instruction: Instruction, exec: Value | undefined) {
    const { opcode, defs, uses, explicit, memory } = instruction;
    if (opcode === 'IMPLICIT_DEF') return [[]];
    if (/^(?:G_)?PHI$/.test(opcode)) return [defs[0]!.lanes.map((lane) => this.values.of(`PHI ${lane}`))];
    const asmFlags = opcode === 'INLINEASM' ? Number(explicit[1]!.text) : 0;
    const touchesMemory = (memory.length > 0 && !memory.join().includes('invariant')) || (asmFlags & 24) !== 0;
    const isDma = /_LOAD_(?:\w+_)?LDS_/.test(opcode);
    const head = `${opcode}${touchesMemory && !memory.join().includes('addrspace 5') ? ` after ${this.fences} fences` : ''}`;
    const args = [
      ...uses.flatMap((use) => this.read(use, exec)),
      ...(opcode.startsWith('V_') ? this.encoding.index : []),
    ];
    let value = this.values.of(head, ...args);

    if (isDma) value = this.store(value, this.dmaCells(memory.at(-1) ?? ''));
    else if (opcode.startsWith('EXP')) this.sequences[/^1[2-6]$/.test(explicit[0]!.text) ? 1 : 2]!.push(value);
    else if (
      [FENCE, LEAVES, SIDE_EFFECT].some((kind) => kind.test(opcode)) ||
      asmFlags & 1 ||
      memory.join().includes('volatile')
    ) {
      value = this.values.of(`${opcode} in turn`, value, this.values.of(String(this.sequences[0]!.length)));
      this.sequences[0]!.push(value);
    } else if (/\bstore\b/.test(memory.join())) this.stores.push(value);
    if (BARRIER.test(opcode)) this.races.push(this.counters.outstanding.flatMap(({ accesses }) => accesses));
    if (FENCE.test(opcode) || asmFlags & 16) this.fences++;
    if (opcode === 'S_SET_VGPR_MSB') this.encoding.msb = Number(explicit[0]!.text) & 0xff;
    if (opcode.startsWith('S_SET_GPR_IDX_O')) this.encoding.index = opcode.endsWith('ON') ? [value] : [];
    this.counters.issue(instruction, isDma ? [value] : []);

    const results = defs.map(({ lanes }, at) =>
      lanes.map((_, lane) => this.values.of(`${opcode} ${at}.${lane}`, value)),
    );
    if (/^(?:S_MOV_B32|V_ADD_(?:CO_)?U32_e\d+)$/.test(opcode))
      this.noteSum(results[0]![0]!, explicit.slice(0, 2), exec);
    return results;
  }

  /** A merge may add a constant to the base of two LDS accesses. */
  private noteSum(result: Value, operands: readonly Operand[], exec: Value | undefined) {
    const parts = operands.map((operand) => this.sumOf(operand, exec));
    if (parts.some(({ base }) => base.length === 0)) {
      const constant = parts.reduce((total, part) => total + part.constant, 0);
      this.sums.set(result, { base: parts.flatMap(({ base }) => base), constant });
    }
  }

  private sumOf(operand: Operand, exec: Value | undefined) {
    if (/^-?\d+$/.test(operand.text)) return { base: [], constant: Number(operand.text) };
    const base = this.read(operand, exec);
    return this.sums.get(base[0]!) ?? { base, constant: 0 };
  }

  private access(instruction: Instruction, access: Access, exec: Value | undefined) {
    const { space, form, pieces, policy } = access;
    const read = (operands: readonly Operand[]) => operands.flatMap((operand) => this.read(operand, exec));
    const { base, constant } = form.startsWith('DS')
      ? this.sumOf(access.base[0]!, exec)
      : { base: read(access.base), constant: 0 };
    const context = read([...policy, ...instruction.uses.filter(({ text }) => /^\$(?:m0|exec)$/.test(text))]);
    const data = read(access.data);
    const values = pieces.map((piece, at) => {
      const offset = piece.offset + constant;
      const isInvariant = piece.memory.includes('invariant');
      const time = isInvariant || space === 'scratch' ? '' : ` after ${this.fences} fences`;
      const head = `${data.length > 0 ? 'store' : 'load'} ${form} of ${piece.bytes} at ${offset}${time}`;
      const own = this.values.of(head, ...base, ...context, ...data.slice(2 * at, 2 * at + Math.ceil(piece.bytes / 2)));
      const places = [{ object: `${form.split(' ')[0]} ${base.join()}`, offset }, this.placeOf(piece, offset)];
      const cells = isInvariant ? [] : places.flatMap((place) => cellsOf(space, place, piece.bytes));
      return data.length > 0 ? this.store(own, cells) : this.after(own, cells);
    });
    this.counters.issue(instruction, form.startsWith('DS') ? values : []);
    return values.flatMap((value) => [0, 1].map((half) => this.values.of(`half ${half}`, value)));
  }

  /**
   * Besides its address in registers, an access has one in a run of the program in which as much overlaps as may: all
   * bases without an IR pointer are equal. Alias metadata is believed, by keeping such a pointer to itself.
   */
  private placeOf({ memory, within }: Pick<Piece, 'memory' | 'within'>, offset: number): Address | undefined {
    const [, pointer, added = '0'] = /(?:from|into) (`.*`|[^\s,)]+)(?: \+ (\d+))?/.exec(memory) ?? [];
    if (memory.includes('!unplaced') || (!pointer && memory.includes('!'))) return undefined;
    if (!pointer) return { object: 'anywhere', offset };
    if (/addrspace 8|poison|undef/.test(memory))
      return memory.includes('!') || added !== '0' ? undefined : { object: pointer, offset };
    const address = /!noalias|!tbaa/.test(memory)
      ? { object: `only ${pointer}`, offset: 0 }
      : this.addressOf(pointer.replace('%ir.', '%'));
    return { object: address.object, offset: address.offset + Number(added) + within };
  }

  /** Every lane of a wave fills at least a dword. */
  private dmaCells(memory: string) {
    return cellsOf('lds', this.placeOf({ memory: memory.includes('store') ? memory : '', within: 0 }, 0), 128);
  }

  private after(access: Value, cells: readonly string[]) {
    const earlier = new Set(cells.flatMap((cell) => this.lastStores.get(cell) ?? []));
    return this.values.of(`${this.values.show(access)} over`, access, ...earlier);
  }

  private store(access: Value, cells: readonly string[]) {
    const value = this.after(access, cells);
    for (const cell of cells) this.lastStores.set(cell, value);
    this.stores.push(value);
    return value;
  }
}

function cellsOf(space: string, place: Address | undefined, bytes: number) {
  return place ? Array.from({ length: bytes }, (_, byte) => `${space} ${place.object} ${place.offset + byte}`) : [];
}
