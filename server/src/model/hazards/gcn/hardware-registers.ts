import type { ParsedInstr } from '../../../mir/parsed-instr.ts';
import { LATEST } from '../../../release/lifetime.ts';
import { decodeHwreg } from '../../../target/immediates/hwreg.ts';
import { oneOf } from '../../../target/names.ts';
import { isGetreg, isSetreg } from '../../../target/opcode-lists.ts';
import { Hwreg } from '../../../target/si-defines.ts';
import { distanceRule, type Query } from '../distance-rule.ts';
import { ACO, ONLY_IN_MESA, ONLY_IN_MESA_BEFORE_GFX9, WAIT_STATE_TABLES } from '../phrases.ts';
import { hardwareRegisterOf, isGcn, isGfx8Or9, isGfx9 } from '../predicates.ts';

const VSKIP_BIT = 28;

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
  explanation:
    'S_RFE_B64 needs 1 wait state after an S_SETREG of TRAPSTS. So does S_RFE_RESTORE_B64, which llc overlooks.',
  recognizer: 'checkRFEHazards',
  source: WAIT_STATE_TABLES,
  gpus: isGfx8Or9,
  isConsumer: oneOf('S_RFE_B64 S_RFE_RESTORE_B64'),
  when: ({ opcode }, { rules }) => rules >= LATEST || opcode.name === 'S_RFE_B64',
  producer: 'a write of TRAPSTS',
  isProducer: (operation) => sets(operation, Hwreg.trapsts),
  needs: 1,
});

const afterSetreg = {
  since: LATEST,
  isConsumer: isSetreg,
  producer: 'a write of the same hardware register',
  isProducer: setsSameRegister,
};

distanceRule({
  ...afterSetreg,
  name: 'setreg-after-setreg-gfx6',
  explanation: 'S_SETREG needs 2 wait states after an S_SETREG of the same hardware register, where llc gives 1.',
  source: ACO,
  unconfirmed: ONLY_IN_MESA,
  gpus: ({ generation }) => generation < 8,
  needs: 2,
});

distanceRule({
  ...afterSetreg,
  name: 'setreg-after-setreg-gfx10',
  explanation: 'S_SETREG needs 1 wait state after an S_SETREG of the same hardware register.',
  source: 'The ISA manuals of RDNA1 and RDNA2, on S_SETREG_B32',
  unconfirmed: { why: "AMD's manual asks for this, but also says that no S_NOP is ever needed" },
  gpus: ({ generation }) => generation === 10,
  needs: 1,
});

distanceRule({
  name: 'getreg-after-setvskip',
  explanation: 'S_GETREG of MODE needs 2 wait states after S_SETVSKIP.',
  source: WAIT_STATE_TABLES,
  since: LATEST,
  gpus: isGfx9,
  consumer: 'A read of MODE',
  isConsumer: isGetreg,
  when: (consumer) => hardwareRegisterOf(consumer) === Hwreg.mode,
  producer: 'a write of VSKIP',
  isProducer: ({ opcode }) => opcode.name === 'S_SETVSKIP',
  needs: 2,
});

distanceRule({
  name: 'vector-after-setreg-vskip',
  explanation:
    'A VALU, vector memory or LDS instruction or an export needs 2 wait states after an S_SETREG whose field includes ' +
    'bit 28 of MODE, VSKIP.',
  source: `${WAIT_STATE_TABLES}; ${ACO}`,
  since: LATEST,
  unconfirmed: ONLY_IN_MESA_BEFORE_GFX9,
  gpus: isGcn,
  onlyWith: isSetreg,
  isConsumer: (opcode) => opcode.isVALU || opcode.isVMEM || opcode.isDS || opcode.isEXP,
  producer: 'a write of MODE.VSKIP',
  isProducer: setsVskip,
  needs: 2,
});

function setsVskip(operation: ParsedInstr): boolean {
  if (!sets(operation, Hwreg.mode)) return false;
  const { offset, width } = decodeHwreg(operation.immediate('simm16')!);
  return offset <= VSKIP_BIT && VSKIP_BIT < offset + width;
}
