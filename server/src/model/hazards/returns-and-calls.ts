// llc checks one function at a time, and the code on the other side of a return or a call may begin with anything.
// These rules are about the results that no ordinary instruction may touch yet. A hazard with one rare kind of consumer,
// such as DPP, is open at nearly every return, and is not reported.
import type { ParsedInstr } from '../../mir/parsed-instr.ts';
import { LATEST } from '../../release/lifetime.ts';
import type { Opcode } from '../../target/opcode.ts';
import { isAgprWrite, isGfx908 } from './cdna/mfma-inputs.ts';
import { AFTER_DOT } from './cdna/mfma-results.ts';
import { LONGEST_MFMA_WAIT, passesOf, untilResultRead } from './cdna/mfma-timing.ts';
import { distanceRule, type DistanceDeclaration, type Query } from './distance-rule.ts';
import { waitStatesAfterStore } from './gcn/memory.ts';
import { ACO } from './phrases.ts';
import { leavesFunction, withFeature } from './predicates.ts';
import { transResult } from './rdna/forwarding.ts';
import { coexecution, coexecutionSlots } from './rdna/wmma.ts';

const atReturnOrCall = { since: LATEST, isConsumer: leavesFunction } satisfies Partial<DistanceDeclaration>;

distanceRule({
  ...atReturnOrCall,
  name: 'result-at-return-or-call',
  explanation:
    'The caller or callee may use any register at once. So a return or a call needs the wait states that a use ' +
    "would: of an MFMA's or DOT's result, of an AGPR just written on gfx908, or of a wide store's data. The jump " +
    'counts as one, and so does the wait that a callee starts with.',
  source: 'The ISA manuals of CDNA1 to CDNA4, "Dependency Resolution", applied across functions',
  gpus: withFeature('mai-insts'),
  producer: 'an instruction whose registers the next function may use at once',
  isProducer: (operation, query) => untilAnyUse(operation, query) > 1,
  needs: {
    most: LONGEST_MFMA_WAIT,
    of: (producer, query) => untilAnyUse(producer, query) - waitStatesOfTransfer(query.consumer.opcode),
  },
});

function untilAnyUse(producer: ParsedInstr, query: Query): number {
  const { opcode } = producer;
  const { target } = query.context;
  if (isGfx908(target)) return opcode.isMFMA ? passesOf(producer, target) + 2 : isAgprWrite(opcode) ? 3 : 0;
  if (opcode.isMFMA) return Math.max(untilResultRead(producer, target, false), untilResultRead(producer, target, true));
  return opcode.isDOT ? AFTER_DOT : waitStatesAfterStore(producer, query);
}

/** A shader's epilog is appended, with no jump. */
function waitStatesOfTransfer(opcode: Opcode): number {
  return opcode.isCall ? 2 : opcode.name === 'SI_RETURN_TO_EPILOG' ? 0 : 1;
}

distanceRule({
  ...coexecution,
  ...atReturnOrCall,
  name: 'wmma-at-return-or-call',
  explanation:
    "The caller or callee may use a WMMA's registers at once, so a return or a call needs the VALUs that a use would.",
  source: 'The ISA manual of CDNA5, "Requirements for WMMA data hazards", applied across functions',
  producer: 'a WMMA whose registers the next function may use at once',
  needs: { most: 17, of: (producer, { context }) => coexecutionSlots(producer, context) + 1 },
});

distanceRule({
  ...transResult,
  ...atReturnOrCall,
  name: 'trans-at-return-or-call',
  explanation:
    'The caller or callee may read a transcendental result at once, so a return or a call needs what ' +
    '`trans-result-use` asks for.',
  source: ACO,
  unconfirmed: { why: 'Mesa waits before such a jump, and LLVM does not' },
  producer: 'a transcendental whose result the next function may read at once',
});
