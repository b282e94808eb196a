import type { FunctionCheck } from '../rule.ts';
import { forwardingRules } from './cdna/forwarding.ts';
import { gfx908Rules } from './cdna/gfx908.ts';
import { inlineAsmMfma } from './cdna/inline-asm-mfma.ts';
import { mfmaInputRules } from './cdna/mfma-inputs.ts';
import { mfmaResultRules } from './cdna/mfma-results.ts';
import { shift64HighRegister } from './cdna/shift64.ts';
import type { HazardRule } from './engine/hazard.ts';
import { sweep } from './engine/sweep.ts';
import { hardwareRegisterRules } from './gcn/hardware-registers.ts';
import { laneRules } from './gcn/lanes.ts';
import { m0Rules } from './gcn/m0.ts';
import { scalarMemoryRules } from './gcn/memory.ts';
import { softClauseRules } from './gcn/soft-clause.ts';
import * as priority from './rdna/export-priority.ts';
import * as gfx11 from './rdna/forwarding.ts';
import * as gfx10 from './rdna/gfx10.ts';
import * as gfx1250 from './rdna/gfx1250.ts';
import * as ldsDirect from './rdna/lds-direct.ts';
import { maskReadThenSgprWrite } from './rdna/mask-write.ts';
import * as wmma from './rdna/wmma.ts';

export const HAZARD_RULES: readonly HazardRule[] = [
  // Wait states: the largest lack is inserted, so the order does not matter.
  ...scalarMemoryRules,
  ...softClauseRules,
  ...laneRules,
  ...hardwareRegisterRules,
  ...m0Rules,
  ...forwardingRules,
  ...mfmaInputRules,
  ...mfmaResultRules,
  ...gfx908Rules,
  inlineAsmMfma,
  gfx10.nsaImageThenBuffer,
  gfx10.fpAtomicThenDenormMode,
  // Other remedies, in llc's order: each sees what those before it inserted.
  gfx10.vmemReadThenSgprWrite,
  gfx10.vcmpxThenPermlane,
  gfx10.smemReadThenValuWrite,
  gfx10.execReadThenValuWrite,
  gfx10.ldsVmemAcrossBranch,
  ldsDirect.valuThenLdsDirect,
  ldsDirect.vmemThenLdsDirect,
  gfx11.valuPartialForwarding,
  gfx11.transResultUse,
  gfx1250.transCoexecution,
  wmma.wmmaResultIntoWmma,
  wmma.wmmaCoexecutionWmma,
  wmma.wmmaCoexecutionValu,
  shift64HighRegister,
  maskReadThenSgprWrite,
  priority.exportPriorityEntry,
  priority.exportPriorityDrop,
  priority.exportPriorityFloor,
  gfx1250.getregNeedsIdle,
  gfx1250.asyncBarrierArriveFence,
  gfx1250.scratchBaseForwarding,
  gfx1250.setregModePadding,
  gfx1250.tensorAfterTensor,
  gfx1250.permPk16Follower,
];

export const hazardCheck: FunctionCheck = { rules: HAZARD_RULES, run: (context) => sweep(HAZARD_RULES, context) };
