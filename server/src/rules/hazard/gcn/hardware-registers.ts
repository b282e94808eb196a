import type { ParsedInstr } from '../../../mir/parsed-instr.ts';
import { distanceRule, type Pair } from '../engine/distance-rule.ts';
import { hardwareRegisterOf, isGcn, isGetreg, isGfx8Or9, isSetreg, oneOf } from '../facts.ts';

const TRAPSTS = 3;

function sets(operation: ParsedInstr, id: number | undefined): boolean {
  return id !== undefined && isSetreg(operation.opcode) && hardwareRegisterOf(operation) === id;
}

const setsSameRegister = (operation: ParsedInstr, { consumer }: Pair): boolean =>
  sets(operation, hardwareRegisterOf(consumer));

const getregAfterSetreg = distanceRule({
  name: 'getreg-after-setreg',
  explanation: 'S_GETREG needs 2 wait states after an S_SETREG of the same hardware register, whatever the fields.',
  source: 'checkGetRegHazards',
  gpus: isGcn,
  consumes: isGetreg,
  producer: 'a write of the same hardware register',
  produces: setsSameRegister,
  needs: 2,
});

const setregAfterSetreg = distanceRule({
  name: 'setreg-after-setreg',
  explanation: 'S_SETREG needs 2 wait states after an S_SETREG of the same hardware register; 1 before gfx8.',
  source: 'checkSetRegHazards',
  gpus: isGcn,
  consumes: isSetreg,
  producer: 'a write of the same hardware register',
  produces: setsSameRegister,
  needs: { most: 2, of: (_, { scene }) => (scene.target.generation < 8 ? 1 : 2) },
});

const rfeAfterSetreg = distanceRule({
  name: 'rfe-after-setreg-trapsts',
  explanation: 'S_RFE_B64 needs 1 wait state after an S_SETREG of TRAPSTS.',
  source: 'checkRFEHazards',
  gpus: isGfx8Or9,
  consumes: oneOf('S_RFE_B64'),
  producer: 'a write of TRAPSTS',
  produces: (operation) => sets(operation, TRAPSTS),
  needs: 1,
});

export const hardwareRegisterRules = [getregAfterSetreg, setregAfterSetreg, rfeAfterSetreg];
