import { DependenceGraph, type Dependence, type Reason } from '../../analysis/dependence/graph.ts';
import { isDoubtful, reversedDependences } from '../../analysis/dependence/reversals.ts';
import { explainDependence } from '../../analysis/dependence/wording.ts';
import { Matcher } from '../../analysis/matching/matcher.ts';
import type { Window } from '../../analysis/matching/matching.ts';
import type { MachineBasicBlock } from '../../mir/machine-function.ts';
import { getOrCreate } from '../../support/get-or-create.ts';
import { forEachInSteps, type Steps } from '../../support/in-steps.ts';
import type { Finding, Reporter, Rule } from '../rule.ts';
import { nameOf, type Comparison, type Version } from './comparison.ts';
import { reportShiftedRelocations } from './pc-relative.ts';
import { ORDER_RULES } from './rules.ts';
import { reportDiscards } from './undef.ts';
import { reportUnmatched } from './unmatched.ts';
import { WaitComparer } from './waits.ts';

/** Instructions enough to run most of the code that judges a window. */
const SAMPLE = 32;

/**
 * Holds any number of versions of a function to one baseline. All that it keeps follows from the baseline alone, or from
 * the operations of one segment, so a result never depends on the versions that came before.
 */
export class Comparer {
  private readonly before: Version;
  private readonly matcher: Matcher;
  private readonly waits: WaitComparer;
  private readonly graphs = new Map<MachineBasicBlock, DependenceGraph>();
  /** By the block and order of each window of the last version. */
  private reversals = new Map<string, readonly Dependence[]>();

  constructor(before: Version) {
    this.before = before;
    this.matcher = new Matcher(before.fn);
    this.waits = new WaitComparer(before);
  }

  /** Does ahead of time what the first comparison with a difference would do. */
  *prepare(): Steps {
    yield* this.matcher.prepare();
    yield;
    // The alias analysis reads the IR at its first question.
    const { fn, ir } = this.before;
    ir?.body.operatorOf('%0');
    yield;
    ir?.definitions.get('!0');
    const block = fn.blocks.find(({ instructions }) => instructions.length >= SAMPLE);
    if (block) yield* this.reversalsIn([{ block, order: Array.from({ length: SAMPLE }, (_, at) => SAMPLE - 1 - at) }]);
  }

  *pair(after: Version): Steps<Comparison> {
    const matching = yield* this.matcher.match(after.fn);
    return { before: this.before, after, matching, unmatched: matching.unmatched };
  }

  /** Reports, on the lines of the new version, how its meaning may differ from that of the baseline. */
  *report(comparison: Comparison, report: Reporter['report']): Steps {
    const windows = comparison.matching.windows();
    yield* reportUnmatched(comparison, report);
    yield* this.waits.report(comparison, report);
    yield* reportDiscards(comparison, windows, report);
    reportShiftedRelocations(comparison, report);
    yield* forEachInSteps(yield* this.reversalsIn(windows), (dependence) =>
      report(ruleOf(dependence.reason), findingOf(dependence, comparison)),
    );
  }

  private *reversalsIn(windows: readonly Window[]): Steps<Dependence[]> {
    const current = new Map<string, readonly Dependence[]>();
    for (const { block, order } of windows) {
      const key = `${block.index} ${order.join()}`;
      let found = this.reversals.get(key);
      if (!found) {
        const graph = getOrCreate(this.graphs, block, () => new DependenceGraph(block, this.before));
        const instructions = order.map((index) => block.instructions[index]!);
        this.reversals.set(key, (found = yield* reversedDependences(graph, instructions)));
        yield;
      }
      current.set(key, found);
    }
    this.reversals = current;
    return [...current.values()].flat();
  }
}

function ruleOf(reason: Reason): Rule {
  if ('register' in reason) return ORDER_RULES.register;
  if (reason.kind !== 'memory') return ORDER_RULES.barrier;
  return isDoubtful(reason) ? ORDER_RULES.mayAlias : ORDER_RULES.memory;
}

function findingOf(dependence: Dependence, { after, matching }: Comparison): Finding {
  const [earlier, later] = [matching.successorOf(dependence.earlier)!, matching.successorOf(dependence.later)!];
  const place = `line ${after.start + earlier.line + 1}`;
  const why = explainDependence(dependence, (each) => (each === dependence.later ? 'this instruction' : place));
  // The dependence speaks of the baseline's registers, which llc may have renumbered since.
  const renamed = why.replace(/%[\w$-]+/, (name) => {
    const position = dependence.later.operation.operands.findIndex(
      (each) => each.kind === 'virtual' && `%${each.name}` === name,
    );
    const operand = later.operation.operands[position];
    return operand?.kind === 'virtual' ? `%${operand.name}` : name;
  });
  return {
    range: later.range(),
    identity: String(earlier.line),
    severity: isDoubtful(dependence.reason) ? 'info' : 'warning',
    message: `${nameOf(later)} now comes before ${nameOf(earlier)} on ${place}, but ${renamed}`,
    related: [{ range: earlier.range(), message: 'In the baseline this came first' }],
  };
}
