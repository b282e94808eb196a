// A scalar has one value for the wave, and lanes leave a divergent loop on different iterations. After the loop, a
// scalar that it changes is thus right only for the lanes that left last.
import { ANALYSES, readingAs } from '../mir/input-reader.ts';
import { perBody, type MachineBasicBlock, type MachineFunction, type MachineInstr } from '../mir/machine-function.ts';
import type { MachineOperand, PhysicalOperand, VirtualOperand } from '../mir/operand.ts';
import { getOrCreate } from '../support/get-or-create.ts';
import { opcodeSet } from '../target/names.ts';
import type { Opcode } from '../target/opcode.ts';
import type { RegisterClass } from '../target/register.ts';
import { BlockCache } from './check-cache.ts';
import { blocksOfLoop, loopsOf, type Loop } from './loops.ts';
import { pointAfter, type Point } from './path-walk.ts';
import { reachedUses, trackPhysical, trackVirtual } from './reaching-definitions.ts';
import { classesOf, virtualRegistersOf, type ClassAndType } from './virtual-registers.ts';

type Scalar = PhysicalOperand | VirtualOperand;

interface Operand {
  readonly instruction: MachineInstr;
  readonly operand: Scalar;
}

export interface TemporalDivergence {
  /** In the loop. */
  readonly def: Operand;
  /** By a vector instruction after the loop, of that value or of a scalar made from it. */
  readonly use: Operand;
  /** The branch at which lanes leave the loop. */
  readonly exit: MachineInstr;
}

const LOOP_PSEUDOS = opcodeSet('SI_LOOP SI_WATERFALL_LOOP');
const EXEC_BRANCHES = opcodeSet('S_CBRANCH_EXECNZ S_CBRANCH_EXECZ');
/** What SI_LOOP and the end of a waterfall loop are lowered to. */
const REMOVES_LANES = opcodeSet(
  'S_ANDN2_B32 S_ANDN2_B64 S_XOR_B32 S_XOR_B64 S_ANDN2_B32_term S_ANDN2_B64_term S_XOR_B32_term S_XOR_B64_term',
);
/** They name one lane, and are how SGPRs are spilled. */
const ONE_LANE = opcodeSet('V_READLANE_B32 V_WRITELANE_B32');

export function findTemporalDivergence(fn: MachineFunction): TemporalDivergence[] {
  const exits = new Map<Loop, MachineInstr>();
  for (const branch of exitCandidatesOf(fn)) {
    const loop = loopsOf(fn).get(branch.block)!;
    if (isDivergentExit(fn, branch, loop)) exits.set(loop, branch);
  }
  if (exits.size === 0) return [];
  const finder = new Finder(fn);
  return [...exits].flatMap(([loop, exit]) => finder.after(loop, exit));
}

/** The branches in loops that may take lanes out of them. */
function exitCandidatesOf(fn: MachineFunction): MachineInstr[] {
  const isWanted = ({ name }: Opcode): boolean => LOOP_PSEUDOS.has(name) || EXEC_BRANCHES.has(name);
  if (!fn.opcodes.some(isWanted)) return [];
  const loops = loopsOf(fn);
  return fn.blocks
    .filter((block) => loops.has(block))
    .flatMap(({ terminatorsAndRefs }) => terminatorsAndRefs.filter(({ opcode }) => isWanted(opcode)));
}

function isDivergentExit(fn: MachineFunction, { block, opcode }: MachineInstr, loop: Loop): boolean {
  if (LOOP_PSEUDOS.has(opcode.name)) return true;
  const { exec } = fn.isa.special;
  const lastWrite = block.instructions.findLast(({ operation }) =>
    operation.writes.some(({ register }) => register.overlaps(exec)),
  );
  return (
    lastWrite !== undefined &&
    REMOVES_LANES.has(lastWrite.opcode.name) &&
    block.successors.some((next) => (loopsOf(fn).get(next)?.depth ?? 0) < loop.depth)
  );
}

/** By the block at which lanes leave the loop. */
const changingOf = perBody(() => new BlockCache<Set<Operand>>());

class Finder {
  private readonly fn: MachineFunction;
  private readonly classes: (operand: VirtualOperand) => ClassAndType;
  /** A use is reported once, and a chain of scalars is followed once. */
  private readonly followed = new Set<MachineInstr>();

  constructor(fn: MachineFunction) {
    this.fn = fn;
    this.classes = classesOf(fn);
  }

  after(loop: Loop, exit: MachineInstr): TemporalDivergence[] {
    const blocks = new Set(blocksOfLoop(this.fn, loop));
    const starts = exit.block.successors.filter((block) => !blocks.has(block)).map((block) => ({ block, index: 0 }));
    const found: TemporalDivergence[] = [];
    // A new finder, so that the cache sees it read the classes.
    const changing = readingAs(ANALYSES, () =>
      changingOf(this.fn).get(this.fn, exit.block, (last) => new Finder(this.fn).changingIn(last)),
    );
    for (const def of changing) {
      for (const pending = this.usesOf(def.operand, starts); pending.length > 0;) {
        const use = pending.pop()!;
        const { instruction } = use;
        if (blocks.has(instruction.block) || this.followed.has(instruction) || this.isAboutLanes(use)) continue;
        this.followed.add(instruction);
        if (this.isVector(instruction)) found.push({ def, use, exit });
        else
          for (const result of this.scalarsOf(instruction, true))
            pending.push(...this.usesOf(result, [pointAfter(instruction)]));
      }
    }
    return found;
  }

  /** The last definitions of the scalars that differ between iterations. Lane masks hold a value for each lane. */
  private changingIn(last: MachineBasicBlock): Set<Operand> {
    const ordered = blocksOfLoop(this.fn, loopsOf(this.fn).get(last)!)
      .filter((block) => block !== last)
      .concat(last);
    const defs = ordered.flatMap(({ instructions }) =>
      instructions.flatMap((instruction) =>
        this.scalarsOf(instruction, true).map((operand) => ({ instruction, operand })),
      ),
    );
    // What is read above its definition comes from the iteration before.
    const changing = new Map<string | number, Operand>();
    for (const def of defs) for (const key of keysOf(def.operand)) changing.set(key, def);
    const verdicts = new Map<MachineInstr, boolean>();
    for (const def of defs) {
      const { instruction } = def;
      const changes = getOrCreate(verdicts, instruction, () =>
        instruction.opcode.isVALU
          ? instruction.opcode.name === 'V_READFIRSTLANE_B32'
          : !this.namesExec(instruction) &&
            this.scalarsOf(instruction, false).some((read) => keysOf(read).some((key) => changing.has(key))),
      );
      for (const key of keysOf(def.operand)) {
        if (changes) changing.set(key, def);
        else changing.delete(key);
      }
    }
    return new Set(changing.values());
  }

  private usesOf(def: Scalar, starts: readonly Point[]): Operand[] {
    const { fn } = this;
    const register = def.kind === 'virtual' ? virtualRegistersOf(fn).get(def.name)! : undefined;
    if (register?.defs.length === 1) return register.uses.filter(({ operand }) => !operand.isUndef);
    const tracked =
      def.kind === 'virtual' ? trackVirtual(fn, def, this.classOf(def)!.bits) : trackPhysical(fn.isa, def.register);
    const { accesses } = reachedUses(
      tracked,
      starts.map((start) => ({ ...start, lanes: tracked.lanes })),
    );
    return accesses.flatMap(({ instruction, span }) => {
      const operand = this.scalarsOf(instruction, false).find(
        ({ nameSpan }) => instruction.operation.spanOf(nameSpan).start === span.start,
      );
      return operand ? [{ instruction, operand }] : [];
    });
  }

  private isVector({ opcode, operation }: MachineInstr): boolean {
    if (opcode.isVALU || opcode.isVMEM || opcode.isDS) return true;
    const [result] = operation.explicit;
    if (opcode.name !== 'COPY' && opcode.name !== 'REG_SEQUENCE') return false;
    if (result?.kind === 'physical') return result.register.file === 'vgpr' || result.register.file === 'agpr';
    const found = result?.kind === 'virtual' ? this.classOf(result) : undefined;
    return found !== undefined && !found.hasSGPRs && found.bits > 1;
  }

  /** The use takes the scalar for a lane mask, or saves it. */
  private isAboutLanes({ instruction, operand }: Operand): boolean {
    const { opcode, operation } = instruction;
    const slot = opcode.operands[operation.explicit.indexOf(operand)];
    const isCondition = opcode.isVALU && slot?.name === 'src2' && slot.type === 'register';
    return isCondition || opcode.isSpill || ONE_LANE.has(opcode.name) || this.namesExec(instruction);
  }

  private namesExec({ operation: { reads, writes } }: MachineInstr): boolean {
    const isExec = ({ register }: PhysicalOperand): boolean => register.family === 'exec';
    return writes.some(isExec) || reads.some((operand) => isExec(operand) && !operand.isImplicit);
  }

  private scalarsOf({ operation }: MachineInstr, isDef: boolean): Scalar[] {
    return operation.explicit.filter((operand: MachineOperand): operand is Scalar =>
      operand.kind === 'physical'
        ? operand.isDef === isDef && operand.register.family === 'sgpr'
        : operand.kind === 'virtual' && operand.isDef === isDef && this.classOf(operand)?.hasSGPRs === true,
    );
  }

  private classOf(operand: VirtualOperand): RegisterClass | undefined {
    return this.classes(operand).registerClass;
  }
}

/** A virtual register's name, or the first unit of each SGPR. */
function keysOf(operand: Scalar): (string | number)[] {
  if (operand.kind === 'virtual') return [operand.name];
  const { firstUnit, bits } = operand.register;
  return Array.from({ length: Math.ceil(bits / 32) }, (_, index) => firstUnit + 2 * index);
}
