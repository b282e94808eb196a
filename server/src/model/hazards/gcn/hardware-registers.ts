import type { ParsedInstr } from '../../../mir/parsed-instr.ts';
import { distanceRule, type Query } from '../distance-rule.ts';
import { hardwareRegisterOf, isGcn, isGetreg, isGfx8Or9, isSetreg, oneOf } from '../predicates.ts';

const TRAPSTS = 3;

function sets(operation: ParsedInstr, id: number | undefined): boolean {
  return id !== undefined && isSetreg(operation.opcode) && hardwareRegisterOf(operation) === id;
}

const setsSameRegister = (operation: ParsedInstr, { consumer }: Query): boolean =>
  sets(operation, hardwareRegisterOf(consumer));

distanceRule({
  name: 'getreg-after-setreg',
  explanation: 'S_GETREG needs 2 wait states after an S_SETREG of the same hardware register, whatever the fields.',
  recognizer: 'checkGetRegHazards',
  gpus: isGcn,
  isConsumer: isGetreg,
  producer: 'a write of the same hardware register',
  isProducer: setsSameRegister,
  needs: 2,
});

distanceRule({
  name: 'setreg-after-setreg',
  explanation: 'S_SETREG needs 2 wait states after an S_SETREG of the same hardware register; 1 before gfx8.',
  recognizer: 'checkSetRegHazards',
  gpus: isGcn,
  isConsumer: isSetreg,
  producer: 'a write of the same hardware register',
  isProducer: setsSameRegister,
  needs: { most: 2, of: (_, { context }) => (context.target.generation < 8 ? 1 : 2) },
});

distanceRule({
  name: 'rfe-after-setreg-trapsts',
  explanation: 'S_RFE_B64 needs 1 wait state after an S_SETREG of TRAPSTS.',
  recognizer: 'checkRFEHazards',
  gpus: isGfx8Or9,
  isConsumer: oneOf('S_RFE_B64'),
  producer: 'a write of TRAPSTS',
  isProducer: (operation) => sets(operation, TRAPSTS),
  needs: 1,
});
