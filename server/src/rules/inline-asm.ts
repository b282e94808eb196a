// Shows the instructions of inline assembly to the checks that are about the hardware.
import { editsOrRefusal } from '../fixes/refusal.ts';
import { expandInlineAsm } from '../frontend/inline-asm/expand.ts';
import { ExpandedFunction } from '../mir/expanded-function.ts';
import { firstFrom, type MachineFunction } from '../mir/machine-function.ts';
import { perSubtarget } from '../model/context.ts';
import { noFixBecause } from './availability.ts';
import { type Finding, type FunctionCheck, type FunctionContext, withNote } from './rule.ts';

interface Memo {
  written?: MachineFunction;
  expanded?: ExpandedFunction | undefined;
  /** The checks keep what they know of the expanded function apart. */
  readonly caches: Map<unknown, unknown>;
}

const memoOf = perSubtarget((): Memo => ({ caches: new Map() }));

export function withInlineAsm(check: FunctionCheck): FunctionCheck {
  return { rules: check.rules, isPerGpu: check.isPerGpu, run: (context) => check.run(expandedContext(context)) };
}

/** The context of the function that the GPU runs. `--rules=llvm-N` predicts llc, which does not look inside. */
export function expandedContext(context: FunctionContext): FunctionContext {
  const { fn, target, subtargets, settings } = context;
  if (settings.rules !== 'latest' || !fn.opcodes.some(({ isInlineAsm }) => isInlineAsm)) return context;
  if (fn instanceof ExpandedFunction) return context;
  const memo = memoOf(context);
  if (memo.written !== fn) {
    const targets = subtargets.map((each) => each.target);
    memo.expanded = expandInlineAsm(fn, target, targets, memo.expanded);
    memo.written = fn;
  }
  const { expanded, caches } = memo;
  if (!expanded) return context;
  return {
    ...context,
    fn: expanded,
    caches,
    on: (other) => expandedContext(context.on(other)),
    report: (rule, finding) => context.report(rule, asWritten(finding, expanded)),
  };
}

function asWritten(finding: Finding, fn: ExpandedFunction): Finding {
  const { range, related = [] } = finding;
  const refusals = (finding.fixes ?? [])
    .map(editsOrRefusal)
    .map((edits) => (typeof edits === 'string' ? edits : undefined));
  const fixes = finding.fixes?.filter((_, at) => refusals[at] === undefined) ?? [];
  const noFix = fixes.length === 0 ? noFixBecause(refusals[0]) : '';
  const path = finding.path?.map((number) => fn.writtenNumberOf(number));
  const own = {
    ...withNote(finding, noFix),
    fixes,
    path: path?.filter((number, at) => number !== path[at - 1] || finding.path![at] === finding.path![at - 1]),
  };
  const first = fn.instructions[firstFrom(fn.instructions, range.start.line)];
  if (first?.line !== range.start.line || !fn.isInString(first)) return own;
  // One line holds many instructions, and the rounds of a `.rept` are one place.
  const isBeyondLlc = related.length > 0 && related.every((each) => each.range.start.line === range.start.line);
  return { ...own, identity: undefined, isBeyondLlc };
}
