// With XNACK, a run of memory instructions can be replayed from its start after a page fault. No member may
// then overwrite what a member reads.
import type { PhysicalOperand } from '../../../mir/operand.ts';
import { Recorded } from '../../../mir/reads.ts';
import type { Opcode } from '../../../target/opcode.ts';
import { hazardRule, Notes, type Declaration, type Hazard, type HazardContext } from '../hazard.ts';
import { nameOfRegister } from '../phrases.ts';
import { isGcn } from '../predicates.ts';
import type { Step } from '../timeline.ts';

const EXPLANATION =
  'instructions form a clause, which XNACK may replay. One wait state must end it before a store that follows a ' +
  'load, and before any member would overwrite a register that a member reads. Off with `-xnack`.';

function clauseRule(kind: 'scalar' | 'vector', rest: Pick<Declaration, 'name' | 'gpus'>): void {
  const isMember = (opcode: Opcode): boolean => (kind === 'scalar' ? opcode.isSMEM : opcode.isVMEM);
  hazardRule({
    ...rest,
    explanation: `Neighbouring ${kind} memory ${EXPLANATION}`,
    recognizer: 'checkSoftClauseHazards',
    source: 'LLVM pull request 220806',
    needsWaitStates: true,
    isConsumer: isMember,
    mayProduce: ({ opcode }) => isMember(opcode),
    find: (consumer, context) => findReplayHazard(consumer, isMember, context),
  });
}

clauseRule('scalar', {
  name: 'smem-soft-clause',
  gpus: (target) => target.xnack && isGcn(target),
});
clauseRule('vector', {
  name: 'vmem-soft-clause',
  gpus: (target) => target.xnack && isGcn(target),
});
clauseRule('scalar', {
  name: 'smem-clause-overwrites-input',
  gpus: (target) => target.xnack && !isGcn(target),
});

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
const openClauses = new Notes<{ readonly clause: Clause; readonly version: number }>();

function findReplayHazard(
  consumer: Step,
  isMember: (opcode: Opcode) => boolean,
  context: HazardContext,
): Hazard | undefined {
  const neighbour = context.search.emittedBefore(consumer);
  if (!neighbour || !isMember(neighbour.opcode)) return undefined;
  const open = openClauses.of(context);
  const { version } = context.timeline;
  const known = open.get(neighbour)?.value;
  // A fix since then may have ended that clause.
  const clause = known?.version === version ? known.clause : clauseEndingAt(neighbour, isMember, context);
  open.delete(neighbour);
  const { firstWrite } = clause;
  clause.add(consumer);
  const isStore = consumer.opcode.mayStore;
  if (!firstWrite || !(isStore || clause.conflict)) {
    open.set(consumer, new Recorded({ clause, version }));
    return undefined;
  }

  const { write = firstWrite, read } = clause.conflict ?? {};
  const [own, other] = write.step === consumer ? [write, read] : [read, write];
  const producer = other?.step === consumer ? neighbour : (other ?? write).step;
  const register = nameOfRegister(write.operand.register);
  const cause = read
    ? `which would both read and overwrite ${register}`
    : `in which a store may not follow the load of ${register}`;
  return {
    operand: own?.step === consumer ? own.operand : undefined,
    missing: 1,
    hit: { producer, path: [...new Set([producer.anchor.block, consumer.anchor.block])] },
    message: (gpus) =>
      `${consumer.opcode.name} needs 1 wait state on ${gpus} to end the XNACK clause with ${producer.opcode.name}, ${cause}; it has 0`,
  };
}

function clauseEndingAt(last: Step, isMember: (opcode: Opcode) => boolean, context: HazardContext): Clause {
  const clause = new Clause();
  for (const member of context.search.emittedRun(last, isMember)) clause.add(member);
  return clause;
}
