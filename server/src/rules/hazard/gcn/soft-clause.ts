// With XNACK, a run of memory instructions can be replayed from its start after a page fault. No member may
// then overwrite what a member reads.
import { Recorded } from '../../../mir/reads.ts';
import { perFunction } from '../../../mir/machine-function.ts';
import type { PhysicalOperand } from '../../../mir/operand.ts';
import type { Opcode } from '../../../target/opcode.ts';
import { inlineAsmStatements } from '../../../mir/inline-asm.ts';
import { hazardRule, Notes, type Declaration, type Hazard, type HazardRule, type Scene } from '../engine/hazard.ts';
import { nameOfRegister } from '../engine/phrases.ts';
import type { Step } from '../engine/timeline.ts';
import { isGcn } from '../facts.ts';

const EXPLANATION =
  'instructions form a clause, which XNACK may replay. One wait state must end it before a store that follows a ' +
  'load, and before any member would overwrite a register that a member reads. Off with `-xnack`.';

function clauseRule(kind: 'scalar' | 'vector', rest: Pick<Declaration, 'name' | 'gpus'>): HazardRule {
  const isMember = (opcode: Opcode): boolean => (kind === 'scalar' ? opcode.isSMEM : opcode.isVMEM);
  return hazardRule({
    ...rest,
    explanation: `Neighbouring ${kind} memory ${EXPLANATION}`,
    source: 'checkSoftClauseHazards; pull request 220806',
    needsWaitStates: true,
    consumes: isMember,
    mayProduce: ({ opcode }) => isMember(opcode),
    find: (consumer, scene) => findReplayHazard(consumer, isMember, scene),
  });
}

export const softClauseRules = [
  clauseRule('scalar', {
    name: 'smem-soft-clause',
    gpus: (target) => target.xnack && isGcn(target),
  }),
  clauseRule('vector', {
    name: 'vmem-soft-clause',
    gpus: (target) => target.xnack && isGcn(target),
  }),
  clauseRule('scalar', {
    name: 'smem-clause-overwrites-input',
    gpus: (target) => target.xnack && !isGcn(target),
  }),
];

interface Access {
  readonly step: Step;
  readonly operand: PhysicalOperand;
}

/** What the members read and write, by register unit. It grows with each member, so a long clause stays linear. */
class Clause {
  firstWrite: Access | undefined;
  conflict: { readonly write: Access; readonly read: Access } | undefined;
  private readonly read = new Map<number, Access>();
  private readonly written = new Map<number, Access>();

  add(step: Step): void {
    for (const operand of step.operation.reads) this.note({ step, operand }, this.read, this.written);
    for (const operand of step.operation.writes) this.note({ step, operand }, this.written, this.read);
  }

  private note(access: Access, own: Map<number, Access>, others: ReadonlyMap<number, Access>): void {
    const { register, isDef } = access.operand;
    if (isDef) this.firstWrite ??= access;
    for (let unit = register.firstUnit; unit < register.endUnit; unit++) {
      const other = others.get(unit);
      if (other) this.conflict ??= isDef ? { write: access, read: other } : { write: other, read: access };
      own.set(unit, access);
    }
  }
}

/** By its last member. */
const openClauses = new Notes<Clause>();

function findReplayHazard(consumer: Step, isMember: (opcode: Opcode) => boolean, scene: Scene): Hazard | undefined {
  const neighbour = emittedBefore(consumer, scene);
  if (!neighbour || !isMember(neighbour.opcode)) return undefined;
  const open = openClauses.of(scene);
  const clause = open.get(neighbour)?.value ?? clauseEndingAt(neighbour, isMember, scene);
  open.delete(neighbour);
  const { firstWrite } = clause;
  clause.add(consumer);
  const isStore = consumer.opcode.mayStore;
  const isHazard = firstWrite !== undefined && (isStore || clause.conflict !== undefined);
  // The wait state that a hazard gets starts a new clause.
  if (!isHazard && !scene.asLlc) open.set(consumer, new Recorded(clause));
  if (!isHazard) return undefined;

  const { write = firstWrite, read } = clause.conflict ?? {};
  const [own, other] = write.step === consumer ? [write, read] : [read, write];
  const producer = other?.step === consumer ? neighbour : (other ?? write).step;
  const register = nameOfRegister(write.operand.register);
  const cause = read
    ? `which would both read and overwrite ${register}`
    : `in which a store may not follow the load of ${register}`;
  return {
    span: own?.step === consumer ? own.operand.nameSpan : undefined,
    lack: 1,
    hit: { producer, path: [...new Set([producer.anchor.block, consumer.anchor.block])] },
    message: (gpus) =>
      `${consumer.opcode.name} needs 1 wait state on ${gpus} to end the XNACK clause with ${producer.opcode.name}, ${cause}; it has 0`,
  };
}

function clauseEndingAt(last: Step, isMember: (opcode: Opcode) => boolean, scene: Scene): Clause {
  const isInWindow = (count: number): boolean => !scene.asLlc || count < 5 || (count < 19 && usesFirstAgpr(scene.fn));
  const members: Step[] = [];
  let step: Step | undefined = last;
  for (; step && isMember(step.opcode) && isInWindow(members.length); step = emittedBefore(step, scene))
    members.push(step);
  const clause = new Clause();
  for (const member of members.reverse()) clause.add(member);
  return clause;
}

/** The neighbour in the machine code, which follows the text and not the edges. */
function emittedBefore(from: Step, scene: Scene): Step | undefined {
  for (let step = from.previous; step; step = step.previous) if (separates(step, scene)) return step;
  for (let index = from.anchor.block.index - 1; index >= 0; index--) {
    for (let step = scene.timeline.last(scene.fn.blocks[index]!); step; step = step.previous)
      if (separates(step, scene)) return step;
  }
  return undefined;
}

function separates(step: Step, { asLlc, isLatest }: Scene): boolean {
  const { opcode, operation } = step;
  if (opcode.isInlineAsm) return asLlc || inlineAsmStatements(operation).length > 0;
  if (opcode.isMeta) return asLlc && step.anchor.bundle !== undefined;
  // LLVM 22 does not count the remedies of other rules from the same run.
  if (step.isPlanned && !isLatest) return opcode.name === 'S_NOP';
  return step.waitStates > 0;
}

const usesFirstAgpr = perFunction((fn): boolean => {
  const agpr = fn.isa.register('agpr0')!;
  return fn.instructions.some(({ operation }) => operation.readsRegister(agpr) || operation.writesRegister(agpr));
});
