// No field of a function records how far through llc's pipeline it is, so this weighs the evidence.
import type { Settings } from '@amdgpu-mir/shared';
import type { Release } from '../release/release.ts';
import { opcodeSet } from '../target/names.ts';
import type { Opcode } from '../target/opcode.ts';
import type { Banner } from './function-info.ts';
import type { LlcCommand } from './llc-command.ts';
import { perFunction, type MachineFunction } from './machine-function.ts';
import {
  hasMemoryBundle,
  hasMovedBlock,
  hasPadding,
  hasWaitApartFromBarriers,
  hasOpcode,
  isCallable,
  isPrintedByLlc,
  loadsFromSeveralMemories,
} from './pass-traces.ts';
import { readAll } from './reads.ts';
import { withGetter } from '../support/with-getter.ts';

/** The passes that insert waits, by the diagnostic group that does their job. */
export const WAIT_PASSES = {
  waitcnt: 'si-insert-waitcnts',
  hazard: 'post-RA-hazard-rec',
  'sgpr-wait': 'amdgpu-wait-sgpr-hazards',
} as const;

export type WaitGroup = keyof typeof WAIT_PASSES;

/** `due`: a missing wait is a bug. `pending`: llc will still insert it. `early`: registers are not allocated yet. */
export type Maturity = 'due' | 'pending' | 'early';

export interface Stage {
  readonly waits: Readonly<Record<WaitGroup, Maturity>>;
  /** Completes "because ...". */
  readonly reason: string;
  /** The setting `stage` decided. */
  readonly isChosen?: boolean;
  /** The groups for which llc's output would look the same on either side of their pass, but for the waits. */
  readonly assumed: readonly WaitGroup[];
}

/** Pseudo instructions that are gone before the counter waits are inserted. */
const EARLY_PSEUDOS = opcodeSet(
  'COPY ATOMIC_FENCE SI_RETURN SI_IF SI_ELSE SI_LOOP SI_END_CF ADJCALLSTACKUP ADJCALLSTACKDOWN',
);

export function stageOf(
  fn: MachineFunction,
  commands: readonly LlcCommand[],
  setting: Settings['stage'],
  release: Release,
): Stage {
  const { waits, ...rest } = findStage(fn, passesIn(commands), setting, release, commands[0]?.isOfLog);
  // It was worked out before any check began. Whoever reads it depends on all the code, and on the commands' passes.
  return withGetter(rest, 'waits', () => {
    passesIn(commands);
    return readAll(waits);
  });
}

interface Passes {
  readonly named: readonly string[];
  readonly starts: readonly string[];
  readonly firsts: readonly string[];
}

function passesIn(commands: readonly LlcCommand[]): Passes {
  return {
    named: commands.flatMap(({ passes }) => passes).filter((pass) => pass !== 'none'),
    starts: commands.flatMap(({ startAfter }) => startAfter ?? []),
    firsts: commands.flatMap(({ startBefore }) => startBefore ?? []),
  };
}

function findStage(
  fn: MachineFunction,
  { named, starts, firsts }: Passes,
  setting: Settings['stage'],
  { latePasses }: Release,
  isOfLog: boolean | undefined,
): Stage {
  const isNamed = (pass: string): boolean => named.some((name) => name.toLowerCase() === pass.toLowerCase());

  if (fn.info.isAssembly) return stage('it is assembly, which no pass changes', () => 'due');
  if (fn.hasVirtualRegisters) return stage('it has virtual registers', (pass) => (isNamed(pass) ? 'due' : 'early'));
  if (setting === 'final') return { ...stage("the stage is set to 'final'", () => 'due'), isChosen: true };
  if (fn.info.banner?.pass) return stageOfDump(fn, fn.info.banner, latePasses);
  if (named.length + starts.length > 0) {
    const isDue = (pass: string): boolean =>
      isNamed(pass) || [...starts, ...firsts].some((start) => latePasses.indexOf(start) >= latePasses.indexOf(pass));
    return stage(`${isOfLog ? 'the command line' : 'a RUN line'} names ${named[0] ?? starts[0]}`, (pass) =>
      isDue(pass) ? 'due' : 'pending',
    );
  }
  return stageFromCode(fn);
}

function stageOfDump(fn: MachineFunction, { pass, isBefore }: Banner, latePasses: readonly string[]): Stage {
  // The new pass manager's banners have `SIInsertWaitcntsPass`.
  const plain = (name: string): string => name.replaceAll('-', '').toLowerCase();
  const place = latePasses.findIndex((late) => plain(pass).startsWith(plain(late)));
  // A fork's own pass has no known place.
  const isLast = place < 0 && hasOpcode(fn, 'S_DELAY_ALU');
  const isDue = (wait: string): boolean => isLast || latePasses.indexOf(wait) <= place - Number(isBefore);
  return stage(`it was dumped ${isBefore ? 'before' : 'after'} ${pass}`, (wait) => (isDue(wait) ? 'due' : 'pending'));
}

const stageFromCode = perFunction((fn): Stage => {
  if (fn.info.noVRegs === false) return stage('its header says noVRegs: false', () => 'pending');
  const early = fn.opcodes.find(isEarlyPseudo);
  if (early) return stage(`it has ${early.name}`, () => 'pending');
  if (hasOpcode(fn, 'SI_EARLY_TERMINATE_SCC0')) return stage('it has SI_EARLY_TERMINATE_SCC0', afterCounterWaits);
  if (hasOpcode(fn, 'S_DELAY_ALU')) return stage('it has S_DELAY_ALU', () => 'due');
  return isPrintedByLlc(fn) ? stageFromTraces(fn) : stage(NO_SIGN, () => 'due');
});

const NO_SIGN = 'nothing shows a pass that is still to come';

const afterCounterWaits = (pass: string): Maturity => (pass === WAIT_PASSES.waitcnt ? 'due' : 'pending');

/** A missing wait is not evidence, since it is what we look for. With no other, the code counts as finished. */
function stageFromTraces(fn: MachineFunction): Stage {
  const hasWaits = hasWaitApartFromBarriers(fn);
  const isPadded = hasPadding(fn);
  if (!(hasWaits && isPadded) && hasMemoryBundle(fn))
    return stage('it has a BUNDLE of memory accesses, which si-memory-legalizer takes apart', () => 'pending');
  if (!hasWaits && (isCallable(fn) || loadsFromSeveralMemories(fn))) {
    const reason = `it has none of the waits that ${WAIT_PASSES.waitcnt} inserts`;
    return stage(reason, () => 'pending', ['waitcnt', 'hazard', 'sgpr-wait']);
  }
  if (!isPadded && hasMovedBlock(fn)) {
    const reason = 'it has no S_NOP, and si-pre-emit-peephole has not renumbered its blocks';
    return stage(reason, afterCounterWaits, ['hazard', 'sgpr-wait']);
  }
  const unproven = [
    ...(hasWaits ? [] : (['waitcnt'] as const)),
    ...(isPadded ? [] : (['hazard', 'sgpr-wait'] as const)),
  ];
  return stage(NO_SIGN, () => 'due', unproven);
}

function isEarlyPseudo(opcode: Opcode): boolean {
  return opcode.isSpill || opcode.isGeneric || opcode.nonSoft !== undefined || EARLY_PSEUDOS.has(opcode.name);
}

function stage(reason: string, maturityOf: (pass: string) => Maturity, assumed: readonly WaitGroup[] = []): Stage {
  const waits = {
    waitcnt: maturityOf(WAIT_PASSES.waitcnt),
    hazard: maturityOf(WAIT_PASSES.hazard),
    'sgpr-wait': maturityOf(WAIT_PASSES['sgpr-wait']),
  };
  return { waits, reason, assumed };
}
