// NOPs and waits that nothing needs. Every hint holds on all of the file's GPUs, and together with all the others.
import { buildFix, type BuildFix } from '../../fixes/fix.ts';
import { buildWaits, waitcntOf } from '../../mir/waits.ts';
import type { MachineInstr } from '../../mir/machine-function.ts';
import { hasRunPass } from '../../mir/pass-test.ts';
import type { WaitGroup } from '../../mir/stage.ts';
import { LATEST } from '../../release/lifetime.ts';
import type { Target } from '../../target/target.ts';
import { describeCounts, isCounterWait, waitsFor, type Waitcnt } from '../../target/waitcnt.ts';
import { defineRule } from '../define.ts';
import { isNop } from '../../model/hazards/timeline.ts';
import { WhatIf, type Protection } from '../../model/what-if/index.ts';
import type { Finding, FunctionCheck, FunctionContext, Rule } from '../rule.ts';
import { counted, listOf } from '../../support/wording.ts';
import { findSpareNops } from '../../model/spare/nops.ts';
import { findSpareWaits } from '../../model/spare/waits.ts';

const spareNop = defineRule({
  certainty: 'inferred',
  code: 'spare/nop',
  explanation:
    "An S_NOP holds more wait states than any hazard needs, on any path and any of the file's GPUs. The fix " +
    'shortens or removes it. NOPs near inline assembly, a call or a return are left alone.',
});

const spareWait = defineRule({
  certainty: 'inferred',
  code: 'spare/wait',
  explanation:
    'A counter wait is stricter than any register needs. The fix loosens or removes it. A wait that may stand for ' +
    'a fence, an atomic, a barrier or inline assembly is left alone.',
});

/** What one GPU can do without, by line. */
interface Verdicts {
  readonly target: Target;
  readonly nops: ReadonlyMap<number, [MachineInstr, Protection]>;
  readonly waits: ReadonlyMap<number, [MachineInstr, Waitcnt]>;
}

export const spareCheck: FunctionCheck = {
  rules: [spareNop, spareWait],
  isPerGpu: false,
  run(context) {
    const { fn, subtargets } = context;
    // A broken line may be any producer, consumer or branch.
    if (fn.errors.length > 0 || fn.blocks.some(({ isBroken }) => isBroken)) return;
    const all: Verdicts[] = [];
    for (const subtarget of subtargets) {
      const verdicts = verdictsOf(subtarget.target === context.target ? context : context.on(subtarget));
      if (verdicts.nops.size + verdicts.waits.size === 0) return;
      all.push(verdicts);
    }
    const gpus = listOf([...new Set(all.map(({ target }) => target.name))]);
    for (const [line, [nop]] of all[0]!.nops) {
      const protections = all.flatMap(({ nops }) => nops.get(line)?.[1] ?? []);
      const finding = protections.length === all.length ? nopFinding(nop, protections, gpus) : undefined;
      if (finding) context.report(spareNop, finding);
    }
    for (const [line, [wait, counts]] of all[0]!.waits) {
      const forms = all.map(
        ({ target, waits }) => waits.has(line) && JSON.stringify(waitsFor(target, waits.get(line)![1])),
      );
      if (forms.every((form) => form === forms[0])) context.report(spareWait, waitFinding(context, wait, counts, gpus));
    }
  },
};

function verdictsOf(context: FunctionContext): Verdicts {
  const { fn, target } = context;
  let changes: WhatIf | undefined;
  // What any source asks for is not spare, whatever `--rules` says.
  const whatIf = (): WhatIf => (changes ??= new WhatIf(context, LATEST));
  const hasNops = isWanted(context, spareNop, 'hazard') && fn.opcodes.some(isNop);
  const nops = hasNops ? findSpareNops(context, whatIf()) : [];
  const hasWaits = isWanted(context, spareWait, 'waitcnt') && fn.opcodes.some(isCounterWait);
  const waits = hasWaits ? findSpareWaits(context, whatIf) : [];
  return { target, nops: byLine(nops), waits: byLine(waits) };
}

/** A test of a pass holds its NOPs and waits on purpose, so there the user has to ask. */
function isWanted(context: FunctionContext, rule: Rule, group: WaitGroup): boolean {
  const { settings, stage } = context;
  const isAsked = settings.stage === 'final' || settings.only.length > 0;
  return context.isEnabled(rule) && stage.waits[group] === 'due' && (isAsked || !hasRunPass(context));
}

function byLine<T>(verdicts: Iterable<[MachineInstr, T]>): Map<number, [MachineInstr, T]> {
  return new Map(Array.from(verdicts, (verdict) => [verdict[0].line, verdict]));
}

function nopFinding(nop: MachineInstr, protections: readonly Protection[], gpus: string): Finding | undefined {
  const present = Math.min(...protections.map((each) => each.present));
  const needed = Math.max(...protections.map((each) => each.needed));
  if (needed >= present) return undefined;
  const hazard = protections.flatMap(({ hazards }) => hazards).find((each) => each.needed === needed);
  const saving = `saves ${counted(present - needed, 'wait state')}`;
  const title = needed === 0 ? 'Remove the S_NOP' : `Shorten to S_NOP ${needed - 1}`;
  const build: BuildFix = (fix) =>
    needed === 0 ? fix.at(nop).erase() : fix.at(nop).setOperand(nop.operation.explicit[0]!, needed - 1);
  return {
    range: nop.range(nop.operation),
    message: hazard
      ? `hazard/${hazard.rule.name} needs only ${needed} of these ${present} wait states on ${gpus}; S_NOP ${needed - 1} ${saving}`
      : `No hazard needs this S_NOP on ${gpus}; ${needed === 0 ? 'removing it' : 'S_NOP 0'} ${saving}`,
    related: hazard ? [{ range: hazard.consumer.range(), message: 'The rest is for this instruction' }] : [],
    isUnnecessary: true,
    fixes: [buildFix(title, build, { isIndependent: true })],
  };
}

function waitFinding({ target }: FunctionContext, wait: MachineInstr, counts: Waitcnt, gpus: string): Finding {
  const { operation } = wait;
  const [strict, looser] = [describeCounts(target, waitcntOf(operation, target)), describeCounts(target, counts)];
  const build: BuildFix = (fix) =>
    looser === '' ? fix.at(wait).erase() : fix.at(wait).replace(buildWaits(target, counts)[0]!);
  return {
    range: wait.range(operation),
    message:
      looser === ''
        ? `Nothing needs ${strict} here on ${gpus}; removing it saves an instruction and its stall`
        : `${looser} is enough here on ${gpus}; ${strict} also stalls for loads that are not needed yet`,
    isUnnecessary: true,
    fixes: [buildFix(looser === '' ? 'Remove the wait' : `Loosen to ${looser}`, build, { isIndependent: true })],
  };
}
