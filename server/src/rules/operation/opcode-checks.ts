import type { MachineOperand, VirtualOperand } from '../../mir/operand.ts';
import type { ParsedInstr } from '../../mir/parsed-instr.ts';
import type { Opcode } from '../../target/opcode.ts';
import type { RegisterClass } from '../../target/register.ts';

interface Verifier {
  readonly operation: ParsedInstr;
  classOf(operand: VirtualOperand): RegisterClass | undefined;
}

/** For one position. Typing makes ever new immediates. */
const MOST_PASSED = 1024;

/** The checks that concern one opcode on one GPU, and the operands in which the `isPerOperand` ones found nothing. */
export class OpcodeChecks<Check extends { readonly isPerOperand?: boolean; readonly traits?: number }> {
  private readonly candidates: readonly Check[];
  private readonly concerns: (check: Check) => boolean;
  private readonly selections = new Map<number, readonly Check[]>();
  /** By position. */
  private readonly passed: readonly Set<unknown>[] | undefined;

  /** A check with traits is asked whether it concerns the opcode only once an instruction has them. */
  constructor(opcode: Opcode, checks: readonly Check[], concerns: (check: Check) => boolean = () => true) {
    this.candidates = checks.filter((check) => check.traits !== undefined || concerns(check));
    this.concerns = concerns;
    this.passed = opcode.isVariadic ? undefined : opcode.operands.map(() => new Set());
  }

  /** Those that an instruction with these traits needs. */
  select(traits: number, havePassed: boolean): readonly Check[] {
    const key = traits * 2 + (havePassed ? 1 : 0);
    return this.selections.get(key) ?? this.newSelection(key, traits, havePassed);
  }

  private newSelection(key: number, traits: number, havePassed: boolean): readonly Check[] {
    const checks = this.candidates.filter(
      (check) =>
        (check.traits === undefined || ((check.traits & traits) !== 0 && this.concerns(check))) &&
        !(havePassed && check.isPerOperand),
    );
    this.selections.set(key, checks);
    return checks;
  }

  havePassed(verifier: Verifier): boolean {
    const { passed } = this;
    const { explicit, operands, hasVirtualRegisters } = verifier.operation;
    if (passed?.length !== explicit.length) return false;
    for (let at = 0; at < explicit.length; at++) if (!passed[at]!.has(keyOf(verifier, explicit[at]!))) return false;
    for (let at = 0; hasVirtualRegisters && explicit !== operands && at < operands.length; at++) {
      const operand = operands[at]!;
      if (operand.kind === 'virtual' && operand.isImplicit) return false;
    }
    return true;
  }

  /** For an instruction with no problem. */
  notePassed(verifier: Verifier): void {
    const { passed } = this;
    const { explicit } = verifier.operation;
    if (passed?.length !== explicit.length) return;
    for (let at = 0; at < explicit.length; at++) {
      const key = keyOf(verifier, explicit[at]!);
      if (key !== undefined && passed[at]!.size < MOST_PASSED) passed[at]!.add(key);
    }
  }
}

/** All that such a check may go by. */
function keyOf(verifier: Verifier, operand: MachineOperand): unknown {
  if (operand.kind === 'physical') return operand.register;
  if (operand.kind === 'immediate') return operand.targetFlags ? undefined : operand.value;
  if (operand.kind !== 'virtual') return undefined;
  const own = verifier.classOf(operand);
  return own && operand.subregister ? `${own.id}.${operand.subregister.text}` : own;
}
