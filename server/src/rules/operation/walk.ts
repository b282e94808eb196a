// One pass over a function for every rule that concerns a single instruction.
import type { Fix } from '../../fixes/fix.ts';
import { asMir } from '../../frontend/mir/mir-function.ts';
import { perSubtarget } from '../../model/context.ts';
import { getOrCreate } from '../../support/get-or-create.ts';
import { groupBy } from '../../support/group-by.ts';
import type { MachineInstr } from '../../mir/machine-function.ts';
import type { InstrPart } from '../../mir/operand.ts';
import { isVerified } from '../../mir/properties.ts';
import { isRecordingReads } from '../../mir/reads.ts';
import type { Opcode } from '../../target/opcode.ts';
import type { TextEdit } from '../../text/source.ts';
import { groupOf, type Finding, type FunctionCheck, type FunctionContext } from '../rule.ts';
import { counted } from '../../support/wording.ts';
import { Target, type TargetSpec } from '../../target/target.ts';
import { InstrCache } from './instr-cache.ts';
import { OpcodeChecks } from './opcode-checks.ts';
import { Scope } from './scope.ts';
import { InstrVerifier, type Problem, type InstrCheck } from './verifier.ts';
import { withGetter } from '../../support/with-getter.ts';

/** Between them they have every set of operand classes. With no GPU known, a problem must show on all. */
const STAND_INS: readonly TargetSpec[] = [{ mcpu: 'gfx90a' }, { mcpu: 'gfx1100' }, { mcpu: 'gfx1250' }];
const MOST_RELATED = 20;

interface Occurrence {
  readonly instruction: MachineInstr;
  readonly problem: Problem;
}

/** What holds on one GPU for every function. */
class ChecksByOpcode {
  private readonly target: Target;
  private readonly checks: readonly InstrCheck[];
  private readonly byOpcode: (OpcodeChecks<InstrCheck> | undefined)[] = [];

  constructor(checks: readonly InstrCheck[], target: Target, hasGpu: boolean) {
    this.target = target;
    // One shape for all keeps the verifier's loop monomorphic.
    this.checks = checks
      .filter(({ rules: [{ appliesTo }] }) => !appliesTo || (hasGpu && appliesTo(target)))
      .map(({ rules, concerns, traits, isStructural, isPerOperand, checkInstr }) => ({
        rules,
        concerns,
        traits,
        isStructural,
        isPerOperand,
        checkInstr,
      }));
  }

  readonly of = (opcode: Opcode): OpcodeChecks<InstrCheck> => (this.byOpcode[opcode.id] ??= this.select(opcode));

  private select(opcode: Opcode): OpcodeChecks<InstrCheck> {
    return new OpcodeChecks(opcode, this.checks, ({ concerns }) => concerns?.(opcode, this.target) ?? true);
  }
}

const cacheOf = perSubtarget(() => new InstrCache());

/** Earlier checks take precedence over later ones. */
export function instrCheck(checks: readonly InstrCheck[]): FunctionCheck {
  const [withGpu, withoutGpu] = [new WeakMap<Target, ChecksByOpcode>(), new WeakMap<Target, ChecksByOpcode>()];
  const checksOn = (target: Target, hasGpu: boolean): ChecksByOpcode =>
    getOrCreate(hasGpu ? withGpu : withoutGpu, target, () => new ChecksByOpcode(checks, target, hasGpu));
  const ofAssembly = new WeakMap<Target, ChecksByOpcode>();
  const appliesToAssembly = ({ rules }: InstrCheck): boolean => rules.some((rule) => rule.appliesToAssembly);
  const assemblyChecksOn = (target: Target): ChecksByOpcode =>
    getOrCreate(ofAssembly, target, () => new ChecksByOpcode(checks.filter(appliesToAssembly), target, true));

  return {
    rules: checks.flatMap(({ rules }) => rules),
    isPerGpu: true,
    run(context) {
      const { fn, target, hasGpu } = context;
      const { isAssembly } = fn.info;
      // Today's operand lists say nothing about a function from before 2018.
      if (isAssembly ? !hasGpu : asMir(fn).reader.dialect.percentRegisters) return;
      const scope = new Scope(context);
      const own = isAssembly ? assemblyChecksOn(target) : checksOn(target, hasGpu);
      const verifier = new InstrVerifier(scope, target, own.of);
      let found = walk(context, verifier, own);
      if (!isVerified(fn)) found = found.filter(({ problem }) => groupOf(problem.rule.code) === 'syntax');
      for (const spec of hasGpu || found.length === 0 ? [] : STAND_INS) {
        const standIn = Target.get(target.isa, spec) ?? target;
        const other = new InstrVerifier(scope, standIn, checksOn(standIn, false).of);
        found = found.filter(({ instruction, problem }) =>
          other
            .verify(instruction.operation)
            .some(
              ({ rule, at }) => rule === problem.rule && startOf(instruction, at) === startOf(instruction, problem.at),
            ),
        );
      }
      for (const group of groupBy(found, causeOf).values()) report(context, verifier, group);
    },
  };
}

function walk(context: FunctionContext, verifier: InstrVerifier, onTarget: ChecksByOpcode): Occurrence[] {
  const found: Occurrence[] = [];
  const inThisWalk = {};
  const visit = (instruction: MachineInstr): boolean => {
    const { operation } = instruction;
    if (operation.partial || operation.validIn === onTarget) return false;
    // A cache must see the reads of each visit.
    if (operation.validIn === inThisWalk && !isRecordingReads()) return false;
    const problems = verifier.verify(operation);
    if (problems.length === 0)
      operation.validIn = verifier.usedScope || operation.hasVirtualRegisters ? inThisWalk : onTarget;
    let hasProblem = false;
    for (let index = 0; index < problems.length; index++) {
      const problem = problems[index]!;
      if (problem.isOnlyUnbundled && instruction.bundle) continue;
      hasProblem = true;
      if (problem.holdsAt?.(instruction) ?? true) found.push({ instruction, problem });
    }
    return hasProblem;
  };
  cacheOf(context).visit(context.fn, visit);
  return found.sort(({ instruction: a }, { instruction: b }) => a.block.index - b.block.index || a.index - b.index);
}

function startOf({ operation }: MachineInstr, part: InstrPart): number {
  return operation.spanOf(part).start;
}

function causeOf(occurrence: Occurrence): unknown {
  const { rule, cause } = occurrence.problem;
  return cause === undefined ? occurrence : `${rule.code} ${cause}`;
}

function report(context: FunctionContext, verifier: InstrVerifier, group: readonly Occurrence[]): void {
  const { instruction, problem } = group[0]!;
  const { rule, at, message, severity, isLikelyTypo } = problem;
  const more = group.length > 1 ? ` (and ${counted(group.length - 1, 'more place')} in this function)` : '';
  const finding: Finding = {
    range: instruction.range(at),
    message: typeof message === 'string' ? message + more : (gpus) => message(context.hasGpu ? gpus : 'any GPU') + more,
    severity,
    isLikelyTypo,
    related: group
      .slice(1, 1 + MOST_RELATED)
      .map((other) => ({ range: other.instruction.range(other.problem.at), message: 'Here too' })),
  };
  context.report(
    rule,
    withGetter(finding, 'fixes', () => fixesOf(verifier, group)),
  );
}

/** A fix that stays within its instruction is made at every place of the group. Only such a fix suits a bundle. */
function fixesOf(verifier: InstrVerifier, group: readonly Occurrence[]): Fix[] {
  const fixesAt = ({ instruction, problem }: Occurrence): readonly Fix[] =>
    problem.fixes ? verifier.at(instruction, problem.fixes) : [];
  return fixesAt(group[0]!).flatMap((fix) => {
    if (!fix.isIndependent) return group[0]!.instruction.bundle ? [] : [fix];
    const edits = (): TextEdit[] =>
      group.flatMap(
        (each) =>
          fixesAt(each)
            .find(({ title }) => title === fix.title)
            ?.edits() ?? [],
      );
    return [{ ...fix, edits }];
  });
}
