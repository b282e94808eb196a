// One pass over a function for every rule that concerns a single instruction.
import { SegmentCache } from '../../analysis/check-cache.ts';
import { groupBy } from '../../support/group-by.ts';
import type { MachineInstr, MachineFunction } from '../../mir/machine-function.ts';
import type { ParsedInstr } from '../../mir/parsed-instr.ts';
import { isVerified } from '../../mir/properties.ts';
import type { Opcode } from '../../target/opcode.ts';
import type { Target, TargetSpec } from '../../target/target.ts';
import { groupOf, type Fix, type FunctionCheck, type FunctionContext } from '../rule.ts';
import { counted } from '../wording.ts';
import type { Mend, InstrCheck, Problem } from './rule.ts';
import { Scope } from './scope.ts';
import { NO_PROBLEMS, Subject } from './subject.ts';

/** Between them they have every set of operand classes. With no GPU known, a problem must show on all. */
const STAND_INS: readonly TargetSpec[] = [{ mcpu: 'gfx90a' }, { mcpu: 'gfx1100' }, { mcpu: 'gfx1250' }];
const MOST_RELATED = 20;

interface Sighting {
  readonly instruction: MachineInstr;
  readonly problem: Problem;
}

/** What holds on one GPU for every function. */
class Bench {
  private readonly target: Target;
  private readonly rules: readonly InstrCheck[];
  private readonly byOpcode: (readonly InstrCheck[] | undefined)[] = [];

  constructor(rules: readonly InstrCheck[], target: Target, hasGpu: boolean) {
    this.target = target;
    this.rules = rules.filter(({ rules: [{ appliesTo }] }) => !appliesTo || (hasGpu && appliesTo(target)));
  }

  readonly rulesFor = (opcode: Opcode): readonly InstrCheck[] =>
    (this.byOpcode[opcode.id] ??= this.rules.filter(({ concerns }) => concerns?.(opcode, this.target) ?? true));
}

const createCache = (): SegmentCache => new SegmentCache();

/** Earlier rules take precedence over later ones. */
export function instrCheck(rules: readonly InstrCheck[]): FunctionCheck {
  const [withGpu, withoutGpu] = [new WeakMap<Target, Bench>(), new WeakMap<Target, Bench>()];
  const benchOf = (target: Target, hasGpu: boolean): Bench => {
    const benches = hasGpu ? withGpu : withoutGpu;
    if (!benches.has(target)) benches.set(target, new Bench(rules, target, hasGpu));
    return benches.get(target)!;
  };

  const judgeOn = (scope: Scope, target: Target): ((operation: ParsedInstr) => readonly Problem[]) => {
    const bench = benchOf(target, scope.context.hasGpu);
    const subject = new Subject(scope, target, bench.rulesFor);
    return (operation) => {
      if (operation.passedBy === bench) return NO_PROBLEMS;
      const problems = subject.judge(operation);
      if (problems.length === 0 && !subject.usedScope && !operation.hasVirtualRegisters) operation.passedBy = bench;
      return problems;
    };
  };

  return {
    rules: rules.flatMap((check) => check.rules),
    isPerGpu: true,
    run(context) {
      const { fn, target, hasGpu } = context;
      // Today's operand lists say nothing about a function from before 2018.
      if (fn.reader.dialect.percentRegisters) return;
      const scope = new Scope(context);
      let sightings = walk(scope, judgeOn(scope, target));
      if (!isVerified(fn)) sightings = sightings.filter(({ problem }) => groupOf(problem.rule.code) === 'syntax');
      for (const spec of hasGpu || sightings.length === 0 ? [] : STAND_INS) {
        const judge = judgeOn(scope, target.isa.target(spec) ?? target);
        sightings = sightings.filter(({ instruction, problem: { rule, at } }) =>
          judge(instruction.operation).some((other) => other.rule === rule && other.at.start === at.start),
        );
      }
      for (const group of groupBy(sightings, causeOf).values()) report(context, group);
    },
  };
}

function walk(scope: Scope, judge: (operation: ParsedInstr) => readonly Problem[]): Sighting[] {
  const cache = scope.context.memo(createCache);
  const sightings: Sighting[] = [];
  const visit = (instruction: MachineInstr): boolean => {
    const problems = instruction.operation.partial ? NO_PROBLEMS : judge(instruction.operation);
    let hasProblem = false;
    for (let index = 0; index < problems.length; index++) {
      const problem = problems[index]!;
      if (problem.isOnlyUnbundled && instruction.bundle) continue;
      hasProblem = true;
      if (problem.holdsAt?.(instruction) ?? true) sightings.push({ instruction, problem });
    }
    return hasProblem;
  };
  for (const block of scope.fn.blocks) cache.visit(scope.fn, block, visit);
  return sightings;
}

function causeOf(sighting: Sighting): unknown {
  const { rule, cause } = sighting.problem;
  return cause === undefined ? sighting : `${rule.code} ${cause}`;
}

function report(context: FunctionContext, group: readonly Sighting[]): void {
  const { instruction, problem } = group[0]!;
  const { rule, at, message, severity, mends = [] } = problem;
  const more = group.length > 1 ? ` (and ${counted(group.length - 1, 'more place')} in this function)` : '';
  context.report(rule, {
    range: instruction.range(at),
    message: typeof message === 'string' ? message + more : (gpus) => message(context.hasGpu ? gpus : 'any GPU') + more,
    severity,
    related: group
      .slice(1, 1 + MOST_RELATED)
      .map((other) => ({ range: other.instruction.range(other.problem.at), message: 'Here too' })),
    fixes: mends.filter(({ isLocal }) => isLocal || !instruction.bundle).map((mend) => fixOf(mend, group, context.fn)),
  });
}

function fixOf(mend: Mend, group: readonly Sighting[], fn: MachineFunction): Fix {
  const { title, isSafe, isLocal } = mend;
  const edits: Fix['edits'] = () =>
    (isLocal ? group : group.slice(0, 1)).flatMap(
      ({ instruction, problem }) => problem.mends?.find((own) => own.title === title)?.edits(instruction, fn) ?? [],
    );
  return { title, isSafe, isIndependent: isLocal, edits };
}
