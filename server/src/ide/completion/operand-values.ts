// The defaults of the operands that are not registers.
import { INSTR_CHECKS } from '../../rules/index.ts';
import { InstrVerifier } from '../../rules/operation/verifier.ts';
import { ROW_SHARE } from '../../target/immediates/dpp.ts';
import { oneOf } from '../../target/names.ts';
import type { Opcode, OperandInfo } from '../../target/opcode.ts';
import { SDWA_DWORD, SrcMods } from '../../target/si-defines.ts';
import type { Target } from '../../target/target.ts';
import { OpcodeChecks } from '../../rules/operation/opcode-checks.ts';
import { Scope } from '../../rules/operation/scope.ts';
import type { FunctionContext } from '../../rules/rule.ts';
import type { Template } from './suggestion.ts';
import { asMir } from '../../frontend/mir/mir-function.ts';

/** Where 0 would not be the value that changes nothing. */
const NEUTRAL: Readonly<Record<string, number>> = {
  dpp_ctrl: 0xe4,
  dpp8: 0xfac688,
  row_mask: 15,
  bank_mask: 15,
  dst_sel: SDWA_DWORD,
  src0_sel: SDWA_DWORD,
  src1_sel: SDWA_DWORD,
  en: 15,
};

/** The values to try where the neutral ones are refused. The first operand varies fastest. */
const ALTERNATIVES: readonly (readonly [name: string, values: readonly number[]])[] = [
  ['dpp_ctrl', [ROW_SHARE + 1]],
  ['dim', [1, 2, 3, 4, 5, 7]],
  ['a16', [1]],
  ['d16', [1]],
];

/** No operands are right for these by themselves: they need predecessors, a partner, a token, a row of the header or the tuple to index. */
const isIncompleteAlone = oneOf(`
  ADJCALLSTACKUP ADJCALLSTACKDOWN CONVERGENCECTRL_LOOP INLINEASM_BR STATEPOINT G_BRJT G_JUMP_TABLE G_CONSTANT_POOL
  G_SI_CALL G_INVOKE_REGION_START G_PTRAUTH_GLOBAL_VALUE G_AMDGPU_WAVE_ADDRESS
  V_MOVRELS_B32_e32 V_MOVRELS_B32_e64 V_MOVRELD_B32_e32 V_MOVRELD_B32_e64`);

export function needsSurroundings(opcode: Opcode): boolean {
  return opcode.isPhi || isIncompleteAlone(opcode);
}

/** Where the verifier asks for something other than what the operand's type suggests. */
export function requiredText(opcode: Opcode, position: number, target: Target): string | undefined {
  const slot = opcode.operands[position]!;
  // A lane in an SGPR would be a second value on the constant bus.
  if (opcode.name === 'V_WRITELANE_B32' && slot.name === 'src1') return '0';
  if (opcode.isScalarStore && slot.name === 'soffset' && target.generation === 8) return '$m0';
  if (opcode.name === 'COPY_LANEMASK' && position === opcode.operands.length - 1) return 'lanemask(1)';
  return slot.type === 'pc-relative' && opcode.isSOPK && !opcode.isBranch ? '0' : undefined;
}

export function neutralValue(opcode: Opcode, { name, type }: OperandInfo): number {
  if (name === 'dmask') return opcode.isGather4 ? 1 : 2 ** Math.min(opcode.image?.dataDwords ?? 1, 4) - 1;
  if (type === 'input-mods' && opcode.isVOP3P && opcode.isPacked) return SrcMods.opSelHi;
  return NEUTRAL[name] ?? 0;
}

/** Asks the verifier's own rules which DPP control or image dimension suits. Undefined if none does. */
export function withAcceptedImmediates(
  context: FunctionContext,
  opcode: Opcode,
  operands: Template,
  spell: (operands: Template) => string,
): Template | undefined {
  const { fn, target } = context;
  let candidates = [operands];
  for (const [name, values] of ALTERNATIVES) {
    const position = opcode.operandIndex(name);
    const varied = (value: number): Template[] =>
      candidates.map((each) => each.with(position, { number: position + 1, text: String(value) }));
    if (position >= 0) candidates = [...candidates, ...values.flatMap(varied)];
  }
  if (candidates.length === 1) return operands;
  const rules = INSTR_CHECKS.filter(
    ({ rules: [{ code }], concerns }) => /dpp|image/.test(code) && concerns?.(opcode, target),
  );
  const verifier = new InstrVerifier(new Scope(context), target, (each) => new OpcodeChecks(each, rules));
  return candidates.find((each) => {
    const operation = asMir(fn)
      .reader.read(spell(each))
      .statements.find((statement) => statement.kind === 'operation');
    return !operation || operation.isBroken || verifier.verify(operation).length === 0;
  });
}
