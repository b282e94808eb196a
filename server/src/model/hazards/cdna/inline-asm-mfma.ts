// llc cannot see into inline assembly, so an MFMA written there gets no wait states at all.
import { buildMI } from '../../../mir/build-mi.ts';
import { inlineAsmOperands, inlineAsmStatements } from '../../../mir/inline-asm.ts';
import type { ParsedInstr } from '../../../mir/parsed-instr.ts';
import { LATEST } from '../../../release/lifetime.ts';
import { getOrCreate } from '../../../support/get-or-create.ts';
import { counted } from '../../../support/wording.ts';
import type { Isa } from '../../../target/isa.ts';
import type { OpcodeName } from '../../../target/names.ts';
import type { Opcode } from '../../../target/opcode.ts';
import type { Register } from '../../../target/register.ts';
import { distanceBetween } from '../distance-rule.ts';
import { hazardRule, operandOfUse, type Hazard, type HazardContext, type RegisterUse } from '../hazard.ts';
import { describeDistance, nameOfRegister } from '../phrases.ts';
import { withFeature } from '../predicates.ts';
import { nopCapacity, Step } from '../timeline.ts';
import { agprAfterMfmaRules } from './gfx908.ts';
import { mfmaAfterMfmaRules } from './mfma-inputs.ts';
import { afterMfmaRules } from './mfma-results.ts';
import { LONGEST_MFMA_WAIT } from './mfma-timing.ts';

const RULES_AFTER_MFMA = [...mfmaAfterMfmaRules, ...afterMfmaRules, ...agprAfterMfmaRules];
const MFMA_STATEMENT = /^(v_s?mfmac?_\w+)\s+(.*)/i;

/** The MFMAs of one INLINEASM, each with the wait states of the text before and after it. */
interface Assembly {
  readonly length: number;
  readonly mfmas: readonly { readonly step: Step; readonly before: number; readonly after: number }[];
}

hazardRule({
  name: 'mfma-in-inline-asm',
  explanation:
    'An MFMA written in inline assembly needs the same wait states after it as an ordinary one. Here, and only ' +
    'here, the `s_nop`s and other instructions in assembly text count.',
  source: 'The MFMA checks of GCNHazardRecognizer.cpp, applied to the assembly text',
  since: LATEST,
  gpus: withFeature('mai-insts'),
  needsWaitStates: true,
  onlyWith: (opcode) => opcode.isInlineAsm,
  isConsumer: (opcode) => opcode.isVALU || opcode.isVMEM || opcode.isDS || opcode.isEXP || opcode.isInlineAsm,
  find(consumer, context) {
    const inner = consumer.opcode.isInlineAsm ? assemblyOf(consumer, context).mfmas : [{ step: consumer, before: 0 }];
    const hazards = inner.flatMap(
      ({ step, before }) => findAfterAssembly(consumer, step.operation, before, context) ?? [],
    );
    return hazards.sort((a, b) => b.missing - a.missing)[0];
  },
});

function findAfterAssembly(
  consumer: Step,
  operation: ParsedInstr,
  head: number,
  context: HazardContext,
): Hazard | undefined {
  const rules = RULES_AFTER_MFMA.filter(
    (rule) => rule.gpus(context.target) && rule.isConsumer(operation.opcode, context.target),
  );
  const worstIn = (asm: Step): { needed: number; left: number; mfma: Step; use: RegisterUse | undefined } | undefined =>
    assemblyOf(asm, context)
      .mfmas.flatMap(({ step, after }) =>
        rules.map((rule) => {
          const { needed, use } = distanceBetween(rule, step, operation, context);
          return { needed, left: needed - after - head, mfma: step, use };
        }),
      )
      .sort((a, b) => b.left - a.left)[0];
  const hit = context.search.worstBefore(consumer, {
    start: 0,
    limit: LONGEST_MFMA_WAIT,
    needs: (step) => (step.opcode.isInlineAsm ? Math.max(0, worstIn(step)?.left ?? 0) : 0),
    length: (step) => (step.opcode.isInlineAsm ? assemblyOf(step, context).length : step.waitStates),
    advance: (_, state) => state,
  });
  if (!hit) return undefined;
  const { needed, left, mfma, use } = worstIn(hit.producer)!;
  const present = describeDistance({ ...hit, distance: hit.distance + needed - left });
  const cause = `an MFMA in inline assembly (${mfma.opcode.name}) that uses ${nameOfRegister(use!.register)}`;
  return {
    operand: operation === consumer.operation ? operandOfUse(use) : undefined,
    missing: hit.needed - hit.distance,
    hit,
    message: (gpus) =>
      `${operation.opcode.name} needs ${counted(needed, 'wait state')} after ${cause} on ${gpus}; ${present}`,
  };
}

const assemblies = new WeakMap<Step, Assembly>();

function assemblyOf(asm: Step, context: HazardContext): Assembly {
  return getOrCreate(assemblies, asm, () => readAssembly(asm, context));
}

function readAssembly(asm: Step, context: HazardContext): Assembly {
  const found: { step: Step; before: number }[] = [];
  let length = 0;
  for (const statement of inlineAsmStatements(asm.operation)) {
    const operation = readMfma(statement, asm.operation, context);
    if (operation) found.push({ step: new Step(operation, asm.anchor, 'self', context.target), before: length });
    const nop = /^s_nop\s+(0x[\da-f]+|\d+)/i.exec(statement);
    // Labels and directives take no time.
    if (!/^\.|:$/.test(statement)) length += nop ? (Number(nop[1]) % nopCapacity(context.target)) + 1 : 1;
  }
  return { length, mfmas: found.map(({ step, before }) => ({ step, before, after: length - before - 1 })) };
}

/** The statement as the instruction that it stands for, with its result and three sources. */
function readMfma(statement: string, asm: ParsedInstr, { target }: HazardContext): ParsedInstr | undefined {
  const [, mnemonic, rest] = MFMA_STATEMENT.exec(statement) ?? [];
  const candidates = mnemonic ? opcodesByMnemonic(target.isa).get(plainName(mnemonic)) : undefined;
  const opcode = candidates?.find((candidate) => target.supports(candidate));
  if (!opcode) return undefined;
  const [result, ...inputs] = rest!.split(',', 4).map((text) => registerOf(text.trim(), asm, target.isa));
  if (!result) return undefined;
  const accumulator = opcode.operands[opcode.operandIndex('src2')]?.tiedTo === 0 ? result : inputs[2];
  const modifier = (name: string): string | undefined => new RegExp(`\\b${name}:(\\d+)`).exec(rest!)?.[1];
  const values: Record<string, Register | undefined> = { src0: inputs[0], src1: inputs[1], src2: accumulator };
  const operands = opcode.operands.slice(1).map(({ name }) => values[name] ?? Number(modifier(name) ?? 0));
  return buildMI(target, opcode.name as OpcodeName, [result, ...operands]);
}

/** `$1`, `${1}`, `v2` or `a[0:3]` as a register. */
function registerOf(text: string, asm: ParsedInstr, isa: Isa): Register | undefined {
  const placeholder = /^\$\{?(\d+)/.exec(text);
  const operand = placeholder && inlineAsmOperands(asm)[Number(placeholder[1])];
  if (operand) return operand.kind === 'physical' ? operand.register : undefined;
  const [, file, first, last = first] = /^([av])(?:cc)?\[?(\d+)(?::(\d+))?/.exec(text) ?? [];
  const [low, high] = [first, last].map((index) => isa.register(`${file}gpr${index}`));
  return low && high && isa.registerAt(low.firstUnit, high.endUnit);
}

/** The assembler and the tables differ in underscores, a count of blocks such as `_2b`, and suffixes. */
function plainName(name: string): string {
  return name.toLowerCase().replace(/_\d+b(?=_)|_1k|_f[468]_f[468]|_e64|_/g, '');
}

const mnemonics = new WeakMap<Isa, Map<string, Opcode[]>>();

function opcodesByMnemonic(isa: Isa): ReadonlyMap<string, readonly Opcode[]> {
  if (!mnemonics.has(isa)) {
    const opcodes = new Map<string, Opcode[]>();
    for (const name of isa.opcodeNames()) {
      if (!/^V_S?MFMA.*(?<!_mac|_vgprcd)_e64$/.test(name)) continue;
      opcodes.set(plainName(name), [...(opcodes.get(plainName(name)) ?? []), isa.opcode(name)!]);
    }
    mnemonics.set(isa, opcodes);
  }
  return mnemonics.get(isa)!;
}
