// llc cannot see into inline assembly, so an MFMA written there gets no wait states at all.
import type { ParsedInstr } from '../../../mir/parsed-instr.ts';
import type { Isa } from '../../../target/isa.ts';
import type { Opcode } from '../../../target/opcode.ts';
import { counted } from '../../wording.ts';
import type { Subject } from '../engine/distance-rule.ts';
import { hazardRule, type Hazard, type Scene } from '../engine/hazard.ts';
import { describeDistance, nameOfRegister } from '../engine/phrases.ts';
import { nopCapacity, Step } from '../engine/timeline.ts';
import { withFeature } from '../facts.ts';
import { inlineAsmOperands, inlineAsmStatements } from '../../../mir/inline-asm.ts';
import { agprAfterMfmaRules } from './gfx908.ts';
import { mfmaAfterMfmaRules } from './mfma-inputs.ts';
import { afterMfmaRules } from './mfma-results.ts';
import { LONGEST_MFMA_WAIT } from './mfma-timing.ts';
import { asMir } from '../../../frontend/mir/mir-function.ts';

const RULES_AFTER_MFMA = [...mfmaAfterMfmaRules, ...afterMfmaRules, ...agprAfterMfmaRules];
const MFMA_STATEMENT = /^(v_s?mfmac?_\w+)\s+(.*)/i;

/** The MFMAs of one INLINEASM, each with the wait states of the text before and after it. */
interface Assembly {
  readonly length: number;
  readonly mfmas: readonly { readonly step: Step; readonly before: number; readonly after: number }[];
}

export const inlineAsmMfma = hazardRule({
  name: 'mfma-in-inline-asm',
  explanation:
    'An MFMA written in inline assembly needs the same wait states after it as an ordinary one. Here, and only ' +
    'here, the `s_nop`s and other instructions in assembly text count.',
  source: 'checkMAIVALUHazards and its kin, applied to the assembly text',
  certainty: 'documented',
  isAfterLlvm22: true,
  gpus: withFeature('mai-insts'),
  needsWaitStates: true,
  onlyWith: (opcode) => opcode.isInlineAsm,
  consumes: (opcode) => opcode.isVALU || opcode.isVMEM || opcode.isDS || opcode.isEXP || opcode.isInlineAsm,
  find(consumer, scene) {
    const inner = consumer.opcode.isInlineAsm ? assemblyOf(consumer, scene).mfmas : [{ step: consumer, before: 0 }];
    const hazards = inner.flatMap(
      ({ step, before }) => findAfterAssembly(consumer, step.operation, before, scene) ?? [],
    );
    return hazards.sort((a, b) => b.lack - a.lack)[0];
  },
});

function findAfterAssembly(consumer: Step, operation: ParsedInstr, head: number, scene: Scene): Hazard | undefined {
  const rules = RULES_AFTER_MFMA.filter(
    (rule) => rule.appliesTo!(scene.target) && rule.consumes(operation.opcode, scene.target),
  );
  const worstIn = (asm: Step): { needed: number; left: number; mfma: Step; subject: Subject | undefined } | undefined =>
    assemblyOf(asm, scene)
      .mfmas.flatMap(({ step, after }) =>
        rules.map((rule) => {
          const { needed, subject } = rule.between(step, operation, scene);
          return { needed, left: needed - after - head, mfma: step, subject };
        }),
      )
      .sort((a, b) => b.left - a.left)[0];
  const hit = scene.search.worstBefore(consumer, {
    start: 0,
    limit: LONGEST_MFMA_WAIT,
    needs: (step) => (step.opcode.isInlineAsm ? Math.max(0, worstIn(step)?.left ?? 0) : 0),
    length: (step) => (step.opcode.isInlineAsm ? assemblyOf(step, scene).length : step.waitStates),
    advance: (_, state) => state,
  });
  if (!hit) return undefined;
  const { needed, left, mfma, subject } = worstIn(hit.producer)!;
  const present = describeDistance({ ...hit, distance: hit.distance + needed - left });
  const cause = `an MFMA in inline assembly (${mfma.opcode.name}) that uses ${nameOfRegister(subject!.register)}`;
  return {
    span: operation === consumer.operation ? { start: subject!.nameStart, end: subject!.nameEnd } : undefined,
    lack: hit.needed - hit.distance,
    hit,
    message: (gpus) =>
      `${operation.opcode.name} needs ${counted(needed, 'wait state')} after ${cause} on ${gpus}; ${present}`,
  };
}

const assemblies = new WeakMap<Step, Assembly>();

function assemblyOf(asm: Step, scene: Scene): Assembly {
  if (!assemblies.has(asm)) assemblies.set(asm, readAssembly(asm, scene));
  return assemblies.get(asm)!;
}

function readAssembly(asm: Step, scene: Scene): Assembly {
  const found: { step: Step; before: number }[] = [];
  let length = 0;
  for (const statement of inlineAsmStatements(asm.operation)) {
    const operation = readMfma(statement, asm.operation, scene);
    if (operation) found.push({ step: new Step(operation, asm.anchor, 'self', scene.target), before: length });
    const nop = /^s_nop\s+(0x[\da-f]+|\d+)/i.exec(statement);
    // Labels and directives take no time.
    if (!/^\.|:$/.test(statement)) length += nop ? (Number(nop[1]) % nopCapacity(scene.target)) + 1 : 1;
  }
  return { length, mfmas: found.map(({ step, before }) => ({ step, before, after: length - before - 1 })) };
}

/** The statement as the instruction that it stands for, with its result and three sources. */
function readMfma(statement: string, asm: ParsedInstr, { fn, target }: Scene): ParsedInstr | undefined {
  const [, mnemonic, rest] = MFMA_STATEMENT.exec(statement) ?? [];
  const candidates = mnemonic ? opcodesByMnemonic(target.isa).get(plainName(mnemonic)) : undefined;
  const opcode = candidates?.find((candidate) => target.supports(candidate));
  if (!opcode) return undefined;
  const [result, ...inputs] = rest!.split(',', 4).map((text) => registerOf(text.trim(), asm, target.isa));
  if (!result) return undefined;
  const accumulator = opcode.operands[opcode.operandIndex('src2')]?.tiedTo === 0 ? result : inputs[2];
  const modifier = (name: string): string | undefined => new RegExp(`\\b${name}:(\\d+)`).exec(rest!)?.[1];
  const values: Record<string, string | undefined> = { src0: inputs[0], src1: inputs[1], src2: accumulator };
  const operands = opcode.operands.slice(1).map(({ name }) => values[name] ?? modifier(name) ?? '0');
  return asMir(fn).reader.operation(`${result} = ${opcode.name} ${operands.join(', ')}`);
}

/** `$1`, `${1}`, `v2` or `a[0:3]` as MIR spells it. */
function registerOf(text: string, asm: ParsedInstr, isa: Isa): string | undefined {
  const placeholder = /^\$\{?(\d+)/.exec(text);
  const operand = placeholder && inlineAsmOperands(asm)[Number(placeholder[1])];
  if (operand) return operand.kind === 'physical' ? operand.register.toString() : undefined;
  const [, file, first, last = first] = /^([av])(?:cc)?\[?(\d+)(?::(\d+))?/.exec(text) ?? [];
  const [low, high] = [first, last].map((index) => isa.register(`${file}gpr${index}`));
  return low && high && isa.registerAt(low.firstUnit, high.endUnit)?.toString();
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
