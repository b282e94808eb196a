// Keeps across edits that a check of one virtual register found nothing.
import { perBody, perFunction, type MachineFunction } from '../mir/machine-function.ts';
import { Reads, recording } from '../mir/reads.ts';
import { virtualRegistersOf, type VirtualRegister } from './virtual-registers.ts';

type RegisterCheck<T> = (fn: MachineFunction, register: VirtualRegister) => T | undefined;

/**
 * Declares a check of each virtual register, and gives what it finds in the order of their first mention. The check
 * may read its register's operands, with their instructions, blocks and order, and the CFG: it runs again when those
 * change. If it finds something, or reads any other code, it runs again after each edit.
 */
export function perRegister<T>(check: RegisterCheck<T>): (fn: MachineFunction) => ReadonlyMap<VirtualRegister, T> {
  const cacheOf = perBody(() => new RegisterCache(check));
  return perFunction((fn) => (fn.hasVirtualRegisters ? cacheOf(fn).update(fn) : new Map()));
}

const lastCfgOf = perBody(() => ({ parts: [] as readonly object[], version: 0 }));

/** It rises when a block, an edge or a list of live-ins changes. */
const cfgVersionOf = perFunction((fn) => {
  const last = lastCfgOf(fn);
  const parts = [fn.shape, ...fn.blocks.map(({ links }) => links)];
  if (parts.some((part, at) => part !== last.parts[at])) last.version++;
  last.parts = parts;
  return last.version;
});

class RegisterCache<T> {
  private readonly check: RegisterCheck<T>;
  private version = 0;
  private cfgVersion = 0;
  /** Those that depend on the CFG, or on which blocks their instructions are in. */
  private readonly global = new Set<VirtualRegister>();
  private unsettled: readonly VirtualRegister[] = [];

  constructor(check: RegisterCheck<T>) {
    this.check = check;
  }

  update(fn: MachineFunction): Map<VirtualRegister, T> {
    const registers = virtualRegistersOf(fn);
    const cfgVersion = cfgVersionOf(fn);
    const changed = registers.changedSince(this.version);
    const others = cfgVersion === this.cfgVersion ? this.unsettled : [...this.unsettled, ...this.global];
    const due = others.length > 0 ? [...new Set([...changed, ...others])] : changed;
    const found: [VirtualRegister, T][] = [];
    const unsettled: VirtualRegister[] = [];
    const reads = new Reads();
    recording(reads, () => {
      for (let at = 0; at < due.length; at++) {
        const register = due[at]!;
        const result = registers.inspect(fn, register, this.check);
        if (result !== undefined) found.push([register, result]);
        if (result !== undefined || reads.hasCode) unsettled.push(register);
        if (!register.isLocal || reads.hasCfg) this.global.add(register);
        else if (this.version > 0) this.global.delete(register);
        reads.clear();
      }
    });
    // Only now, so that a check that throws runs again.
    this.version = registers.version;
    this.cfgVersion = cfgVersion;
    this.unsettled = unsettled;
    return new Map(found.sort(([a], [b]) => registers.compare(a, b)));
  }
}
