// The waits that order memory, and that llc's pass does not insert.
import { countingOf } from '../../analysis/dependence/counting.ts';
import { findUnawaitedCopies } from '../../model/waitcnt/async-copies.ts';
import { findDmaPassedByMetadata } from '../../model/waitcnt/dma-metadata.ts';
import { findEarlyDeallocs } from '../../model/waitcnt/dealloc-vgprs.ts';
import { findReadsAtBarriers } from '../../model/waitcnt/lds-reads.ts';
import type { Overtaking } from '../../model/waitcnt/outstanding.ts';
import { findEarlyReleases } from '../../model/waitcnt/writebacks.ts';
import { LATEST } from '../../release/lifetime.ts';
import { COUNTERS, describeCounts } from '../../target/waitcnt.ts';
import { defineRule } from '../define.ts';
import type { Finding, FunctionCheck, FunctionContext, Related } from '../rule.ts';
import { placeAbove, type WaitcntGenerator } from '../../fixes/waitcnt-generator.ts';
import { withWait } from './offer.ts';

/** Until then, a fence or one of llc's own waits may yet supply the wait. */
const isDue = ({ stage }: FunctionContext): boolean => stage.waits.waitcnt === 'due';

const asyncCopy = defineRule({
  code: 'waitcnt/async-copy',
  explanation:
    'LDS is accessed while an asynchronous or tensor copy to or from it may be outstanding. Only the author inserts ' +
    'S_WAIT_ASYNCCNT and S_WAIT_TENSORCNT. If the addresses are not known to overlap, it is an info, reported only if no copy has ' +
    "been waited for yet or the copy's loop has no wait.",
  source: 'CDNA5 ISA, Asynchronous Memory Load and Store, and Tensor Data Mover',
  certainty: 'documented',
  since: LATEST,
  stage: undefined,
  appliesTo: (target) => target.has('gfx1250-insts') || target.has('vmem-to-lds-load-insts'),
  checkFunction(context, report) {
    for (const found of findUnawaitedCopies(context)) {
      const cause = `LDS is accessed before ${found.producer.opcode.name} is done with it`;
      report(findingOf(context, found, cause, 'it is to other bytes of LDS'));
    }
  },
});

const dmaWithMetadata = defineRule({
  code: 'waitcnt/lds-dma-with-metadata',
  explanation:
    'LDS is accessed while a DMA load into it may be outstanding. llc inserts no wait, since the access has alias ' +
    'metadata, but a `!tbaa` tag or an unrelated `!noalias` does not keep the two apart. It is an info if an earlier ' +
    'DMA load has been waited for and the pointers are not known to overlap.',
  certainty: 'documented',
  since: LATEST,
  checkFunction(context, report) {
    for (const found of isDue(context) ? findDmaPassedByMetadata(context) : []) {
      const cause = `LDS is accessed before ${found.producer.opcode.name} has written it, and no metadata keeps them apart`;
      report(findingOf(context, found, cause, 'it is to other bytes of LDS'));
    }
  },
});

const releaseBeforeWriteback = defineRule({
  code: 'waitcnt/release-before-writeback',
  explanation:
    'An atomic store follows a cache write-back that may not have finished, so another agent can see the flag before ' +
    'the data. BUFFER_WBL2 counts on vmcnt, and GLOBAL_WB on storecnt. Without a memory operand it is an info.',
  source: 'LLVM pull request 178316',
  certainty: 'documented',
  since: LATEST,
  appliesTo: (target) => target.has('gfx90a-insts') || target.generation >= 12,
  checkFunction(context, report) {
    for (const found of isDue(context) ? findEarlyReleases(context) : []) {
      const cause = `This store may be seen before ${found.producer.opcode.name} has written the cache back`;
      report(findingOf(context, found, cause, 'it publishes nothing'));
    }
  },
});

const deallocWithScratchStore = defineRule({
  code: 'waitcnt/dealloc-vgprs',
  explanation:
    "MSG_DEALLOC_VGPRS also frees the wave's scratch memory, so a scratch store that is still outstanding can land in " +
    'that of another wave. llc leaves the message out in that case, and Mesa waits first.',
  source: "SIInsertWaitcnts.cpp, and Mesa's aco_insert_waitcnt.cpp",
  certainty: 'documented',
  since: LATEST,
  appliesTo: ({ generation }) => generation >= 11,
  checkFunction(context, report) {
    for (const found of findEarlyDeallocs(context))
      report(findingOf(context, found, `Scratch memory is freed before ${found.producer.opcode.name} has finished`));
  },
});

const ldsReadAtBarrier = defineRule({
  code: 'waitcnt/lds-read-at-barrier',
  severity: 'info',
  explanation:
    'An LDS read may be outstanding at a barrier, and LDS is written before the next one. From gfx90a on, a barrier ' +
    'does not wait for memory, so the read can return what other waves write. That is right only if the write is to ' +
    'another buffer.',
  source: "AMD's ISA manuals, S_BARRIER",
  certainty: 'heuristic',
  since: LATEST,
  appliesTo: (target) =>
    target.generation >= 12 || (target.has('back-off-barrier') && !target.has('auto-waitcnt-before-barrier')),
  checkFunction(context, report) {
    for (const found of isDue(context) ? findReadsAtBarriers(context) : []) {
      const cause = `Other waves may pass this barrier and write LDS before ${found.producer.opcode.name} has read it`;
      const refill = { range: found.refill.range(), message: 'LDS is written here' };
      report(findingOf(context, found, cause, 'they write other bytes', [refill]));
    }
  },
});

export const AUTHORS_WAIT_CHECKS: readonly FunctionCheck[] = [
  asyncCopy,
  dmaWithMetadata,
  deallocWithScratchStore,
  releaseBeforeWriteback,
  ldsReadAtBarrier,
];

/** `exception` completes "unless ...". A plain `fix` does not add a wait that may be needless. */
function findingOf(
  context: FunctionContext,
  { producer, consumer, counter, count, wait, isCertain }: Overtaking,
  cause: string,
  exception = '',
  more: readonly Related[] = [],
): Finding {
  const { target, ir, subtargets } = context;
  const info = countingOf(target, ir).effects;
  const counts = { [COUNTERS[counter]!]: Math.min(count, info.limits[counter]! - 1) };
  const needed = describeCounts(target, counts);
  const others = subtargets
    .filter((other) => other.target !== target)
    .map((other) => ({ target: other.target, counts }));
  const place = placeAbove(consumer.block, consumer.index);
  const finding: Finding = {
    range: consumer.range(),
    severity: isCertain ? 'warning' : 'info',
    message: (gpus) => `${cause}: needs ${needed} on ${gpus}${isCertain ? '' : `, unless ${exception}`}`,
    related: [
      { range: producer.range(), message: 'This may be outstanding' },
      ...(wait ? [{ range: wait.range(), message: 'This wait is too loose' }] : []),
      ...more,
    ],
  };
  const generate = (generator: WaitcntGenerator): void => generator.at(place, counts, []);
  return withWait(
    context,
    finding,
    { title: `Wait for ${needed}`, info, counts, others, generate },
    { isSafe: isCertain },
  );
}
