// What a function's properties tell llc's verifier.
import type { MachineFunction } from './machine-function.ts';

/** Without it llc checks no liveness, and live-in lists may be left out. */
export function tracksLiveness({ info }: MachineFunction): boolean {
  return info.tracksRegLiveness === true;
}

/** llc parses a function whose instruction selection failed, but does not verify it. */
export function isVerified({ info }: MachineFunction): boolean {
  return info.failedISel !== true;
}
