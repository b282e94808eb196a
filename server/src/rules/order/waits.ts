// Reports the waits of the baseline that no longer cover what they covered.
import { countingOf, gpusOfWaits } from '../../analysis/dependence/counting.ts';
import { Coverage, type Loss } from '../../analysis/dependence/coverage.ts';
import { OldOrder } from '../../analysis/dependence/old-order.ts';
import { WaitTimeline } from '../../analysis/dependence/timeline.ts';
import type { MachineInstr } from '../../mir/machine-function.ts';
import { getOrCreate } from '../../support/get-or-create.ts';
import { forEachInSteps, type Steps } from '../../support/in-steps.ts';
import type { Target } from '../../target/target.ts';
import { counterName, COUNTERS, isWaitcnt } from '../../target/waitcnt.ts';
import type { Finding, Reporter } from '../rule.ts';
import { lineOf, nameOf, type Comparison, type Version } from './comparison.ts';
import { ORDER_RULES } from './rules.ts';

/** For one baseline. */
export class WaitComparer {
  private readonly before: Version;
  private readonly orders = new Map<Target, OldOrder>();
  private gpus: readonly Target[] | undefined;

  constructor(before: Version) {
    this.before = before;
  }

  *report(comparison: Comparison, report: Reporter['report']): Steps {
    const { before, after, matching } = comparison;
    if (!before.fn.opcodes.some((opcode) => opcode.isInlineAsm || isWaitcnt(opcode))) return;
    const reported = new Set<MachineInstr>();
    const gpus = this.gpus ?? gpusOfWaits(this.before);
    this.gpus = gpus;
    for (const gpu of after.hasGpu && !before.hasGpu ? gpusOfWaits(after) : gpus) {
      const old = getOrCreate(this.orders, gpu, () => new OldOrder(this.before, gpu));
      const losses = yield* new Coverage(old, new WaitTimeline(countingOf(gpu, after.ir)), matching).losses();
      yield* forEachInSteps(losses, (loss) => {
        if (!reported.has(loss.wait)) report(ORDER_RULES.waitWeakened, findingOf(loss, comparison, gpu));
        reported.add(loss.wait);
      });
    }
  }
}

function findingOf(
  { access, counter, wait, observer }: Loss,
  { before, after, matching }: Comparison,
  gpu: Target,
): Finding {
  const [issued, early] = [access && matching.successorOf(access), observer && matching.successorOf(observer)];
  const subject = !issued
    ? "The caller's stores"
    : early
      ? `${nameOf(issued)} on ${lineOf(after, issued)}`
      : `This ${nameOf(issued)}`;
  const count = countingOf(gpu, before.ir).countOf(wait.operation, counter);
  const name = count === undefined ? nameOf(wait) : `${counterName(gpu, COUNTERS[counter]!)}(${count})`;
  const reading = before.hasGpu || after.hasGpu ? '' : ` (no GPU is named; as ${gpu.name} reads it)`;
  return {
    range: (early ?? issued)?.range() ?? after.nameRange,
    identity: `${wait.line} ${wait.index}`,
    message:
      `${subject} may now be outstanding ${early ? `at this ${nameOf(early)}` : 'when the function ends'}; ` +
      `${name} on ${lineOf(before, wait)} of the baseline covered ${issued ? 'it' : 'them'}${reading}`,
    related: issued && early ? [{ range: issued.range(), message: 'No wait covers this in time' }] : [],
  };
}
