// DPP, lane access and VCC, gfx6 to gfx9.
import { distanceRule } from '../engine/distance-rule.ts';
import { isDivFmas, isGcn, isGfx8Or9, isScalar, isValu, isVgpr, oneOf, operandNamed, special } from '../facts.ts';

const dppAfterVgprWrite = distanceRule({
  name: 'dpp-after-vgpr-write',
  explanation:
    'DPP needs 2 wait states after any write of a VGPR that it reads, the old value included. Loads, inline ' +
    'assembly, IMPLICIT_DEF and calls count as writes.',
  source: 'checkDPPHazards',
  gpus: isGfx8Or9,
  consumer: 'DPP',
  consumes: (opcode) => opcode.isDPP,
  subjects: (consumer) => consumer.reads.filter(isVgpr),
  producer: 'a write of',
  produces: () => true,
  needs: 2,
});

const dppAfterExecWrite = distanceRule({
  name: 'dpp-after-exec-write',
  explanation: 'DPP needs 5 wait states after a VALU write of EXEC. An SALU write needs none.',
  source: 'checkDPPHazards',
  gpus: isGfx8Or9,
  consumer: 'DPP',
  consumes: (opcode) => opcode.isDPP,
  subjects: special('exec'),
  producer: 'a VALU write of',
  produces: isValu,
  needs: 5,
});

const divFmasAfterVccWrite = distanceRule({
  name: 'div-fmas-after-vcc-write',
  explanation: 'V_DIV_FMAS needs 4 wait states after a VALU write of VCC.',
  source: 'checkDivFMasHazards',
  gpus: isGcn,
  consumer: 'V_DIV_FMAS',
  consumes: isDivFmas,
  subjects: special('vcc'),
  producer: 'a VALU write of',
  produces: isValu,
  needs: 4,
});

const laneSelectAfterValuWrite = distanceRule({
  name: 'lane-select-after-valu-write',
  explanation: 'V_READLANE_B32 and V_WRITELANE_B32 need 4 wait states after a VALU write of their lane select.',
  source: 'checkRWLaneHazards',
  gpus: isGcn,
  consumer: 'The lane select',
  consumes: oneOf('V_READLANE_B32 V_WRITELANE_B32'),
  subjects: (consumer) => operandNamed('src1')(consumer).filter(isScalar),
  producer: 'a VALU write of',
  produces: isValu,
  needs: 4,
});

export const laneRules = [dppAfterVgprWrite, dppAfterExecWrite, divFmasAfterVccWrite, laneSelectAfterValuWrite];
