// What a function's header tells llc's verifier.
import { booleanAt } from '../frontend/mir/header.ts';
import type { MachineFunction } from './machine-function.ts';

/** Without it llc checks no liveness, and live-in lists may be left out. */
export function tracksLiveness({ header }: MachineFunction): boolean {
  return booleanAt(header, 'tracksRegLiveness') === true;
}

/** llc parses a function whose instruction selection failed, but does not verify it. */
export function isVerified({ header }: MachineFunction): boolean {
  return booleanAt(header, 'failedISel') !== true;
}
