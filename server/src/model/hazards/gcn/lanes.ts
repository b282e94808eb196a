// DPP, lane access and VCC, gfx6 to gfx9.
import { oneOf } from '../../../target/names.ts';
import { distanceRule } from '../distance-rule.ts';
import { isDivFmas, isGcn, isGfx8Or9, isScalar, isValu, isVgpr, operandNamed } from '../predicates.ts';

distanceRule({
  name: 'dpp-after-vgpr-write',
  explanation:
    'DPP needs 2 wait states after any write of a VGPR that it reads, the old value included. Loads, inline ' +
    'assembly, IMPLICIT_DEF and calls count as writes.',
  recognizer: 'checkDPPHazards',
  gpus: isGfx8Or9,
  consumer: 'DPP',
  isConsumer: (opcode) => opcode.isDPP,
  consumerOperands: (consumer) => consumer.reads.filter(isVgpr),
  producer: 'a write of',
  isProducer: () => true,
  needs: 2,
});

distanceRule({
  name: 'dpp-after-exec-write',
  explanation: 'DPP needs 5 wait states after a VALU write of EXEC. An SALU write needs none.',
  recognizer: 'checkDPPHazards',
  gpus: isGfx8Or9,
  consumer: 'DPP',
  isConsumer: (opcode) => opcode.isDPP,
  registers: 'exec',
  producer: 'a VALU write of',
  isProducer: isValu,
  needs: 5,
});

distanceRule({
  name: 'div-fmas-after-vcc-write',
  explanation: 'V_DIV_FMAS needs 4 wait states after a VALU write of VCC.',
  recognizer: 'checkDivFMasHazards',
  gpus: isGcn,
  consumer: 'V_DIV_FMAS',
  isConsumer: isDivFmas,
  registers: 'vcc',
  producer: 'a VALU write of',
  isProducer: isValu,
  needs: 4,
});

distanceRule({
  name: 'lane-select-after-valu-write',
  explanation: 'V_READLANE_B32 and V_WRITELANE_B32 need 4 wait states after a VALU write of their lane select.',
  recognizer: 'checkRWLaneHazards',
  gpus: isGcn,
  consumer: 'The lane select',
  isConsumer: oneOf('V_READLANE_B32 V_WRITELANE_B32'),
  registers: 'sgpr',
  consumerOperands: (consumer) => operandNamed('src1')(consumer).filter(isScalar),
  producer: 'a VALU write of',
  isProducer: isValu,
  needs: 4,
});
