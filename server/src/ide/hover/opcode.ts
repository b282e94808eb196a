import { groupBy } from '../../support/group-by.ts';
import type { ParsedInstr } from '../../mir/parsed-instr.ts';
import type { Isa } from '../../target/isa.ts';
import { implicitOperandsOf, type Opcode } from '../../target/opcode.ts';
import type { HazardRule } from '../../model/hazards/hazard.ts';
import { hazardsOfOperation } from '../../model/hazards/roles.ts';
import type { FunctionContext } from '../../rules/rule.ts';
import { counted, listOf } from '../../support/wording.ts';
import { Target } from '../../target/target.ts';
import { gfxNames } from '../../workspace/settings.ts';
import { linesOfAssembly } from '../assembly/listing.ts';
import { bulleted, code, codeList, paragraphs } from '../markdown.ts';

/** The first that fits is the opcode's kind. */
const KINDS: readonly (readonly [keyof Opcode, string])[] = [
  ['isGeneric', 'GlobalISel instruction'],
  ['isMeta', 'marker that emits no code'],
  ['isMFMA', 'MFMA'],
  ['isSWMMAC', 'sparse WMMA'],
  ['isWMMA', 'WMMA'],
  ['isSpill', 'spill'],
  ['isSMEM', 'scalar memory'],
  ['isDS', 'LDS or GDS'],
  ['isLDSDIR', 'direct LDS read'],
  ['isFlatGlobal', 'global memory'],
  ['isFlatScratch', 'scratch memory'],
  ['isFLAT', 'flat memory'],
  ['isImage', 'image memory'],
  ['isVMEM', 'buffer memory'],
  ['isEXP', 'export'],
  ['isTRANS', 'transcendental VALU'],
  ['isVALU', 'VALU'],
  ['isSALU', 'SALU'],
];
const ENCODINGS = 'SOP1 SOP2 SOPC SOPK SOPP DPP SDWA VOPD VOP3P VOP3 VOP1 VOP2 VOPC VINTRP VINTERP MUBUF MTBUF'.split(
  ' ',
);
const TRAITS: readonly (readonly [keyof Opcode, string])[] = [
  ['mayLoad', 'loads'],
  ['mayStore', 'stores'],
  ['isCall', 'call'],
  ['isReturn', 'return'],
  ['isBranch', 'branch'],
  ['isTerminator', 'terminator'],
  ['isCommutable', 'commutable'],
  ['isConvergent', 'convergent'],
  ['hasSideEffects', 'side effects'],
];

export function describeOpcode(opcode: Opcode, operation: ParsedInstr, context: FunctionContext): string {
  const targets = context.hasGpu ? context.subtargets.map(({ target }) => target) : [];
  const lacking = namesOf(targets.filter((target) => !target.supports(opcode)));
  const implicit = implicitOperandsOf(opcode);
  const hazards = context.subtargets.map((each) => hazardsOfOperation(operation, context.on(each)));
  const assembly = (context.hasGpu && linesOfAssembly(operation, context)) || [];
  return paragraphs(
    `**${code(opcode.name)}** · ${[kindOf(opcode), timingOf(opcode, targets)].filter(Boolean).join(' · ')}`,
    assembly.length === 1 ? `Assembly: ${code(assembly[0]!)}` : bulleted('Assembly:', assembly, code, 16),
    lacking.length > 0 && `**Not on ${listOf(lacking)}.**`,
    operandTable(opcode, context.target),
    implicit.length > 0 && `Implicit: ${codeList(implicit)}`,
    `GPUs: ${gpusWith(context.target.isa, opcode)}`,
    hazardLine(
      'Hazards in which it can be the producer',
      hazards.flatMap(({ asProducer }) => asProducer),
    ),
    hazardLine(
      'Hazards in which it can be the consumer',
      hazards.flatMap(({ asConsumer }) => asConsumer),
    ),
  );
}

function kindOf(opcode: Opcode): string {
  const kind = KINDS.find(([flag]) => opcode[flag])?.[1] ?? 'pseudo instruction';
  const encoding = ENCODINGS.find((name) => opcode[`is${name}` as keyof Opcode]);
  const traits = TRAITS.filter(([flag]) => opcode[flag]).map(([, trait]) => trait);
  return [encoding ? `${kind} (${encoding})` : kind, ...traits].join(', ');
}

function timingOf(opcode: Opcode, targets: readonly Target[]): string {
  const timed = targets.filter(
    (target) => target.supports(opcode) && target.encoding(opcode) && target.latency(opcode) > 0,
  );
  return Array.from(
    groupBy(timed, (target) => target.latency(opcode)),
    ([latency, same]) => {
      const figure = opcode.isMFMA ? `${latency} passes` : `latency ${counted(latency, 'cycle')}`;
      return `${figure} on ${listOf(namesOf(same))}`;
    },
  ).join(', ');
}

/** What an operand takes, and what else there is to say of it. */
export function describeSlot(opcode: Opcode, position: number, target: Target): [takes: string, notes: string] {
  const info = opcode.operands[position]!;
  const registerClass = target.classOf(info);
  const value = /(?:imm|inline-a?c)-(?:noinline-)?(\w+)/.exec(info.type)?.[1];
  const takes = registerClass
    ? code(registerClass.name) + (value ? `, or ${info.type.includes('-inline-') ? 'inline ' : ''}${value}` : '')
    : (PLAIN_TYPES[info.type] ?? (opcode.isGeneric && !info.type.includes('imm') ? 'register' : 'immediate'));
  const notes = [
    position < opcode.defCount && 'result',
    info.isEarlyClobber && 'early-clobber',
    info.tiedTo >= 0 && `tied to ${opcode.operands[info.tiedTo]!.name || `operand ${info.tiedTo}`}`,
  ];
  return [takes, notes.filter(Boolean).join(', ')];
}

function operandTable(opcode: Opcode, target: Target): string {
  const rows = opcode.operands.map(
    ({ name }, position) => `| ${code(name) || position} | ${describeSlot(opcode, position, target).join(' | ')} |`,
  );
  if (opcode.isVariadic) rows.push('| … | any | |');
  return rows.length === 0 ? '' : ['| Operand | Takes | |', '|---|---|---|', ...rows].join('\n');
}

const PLAIN_TYPES: Readonly<Record<string, string>> = { unknown: 'any', register: 'register', 'pc-relative': 'block' };

/** "gfx908, gfx90a, gfx10": a generation stands for all of its GPUs. */
function gpusWith(isa: Isa, opcode: Opcode): string {
  const all = gfxNames(isa).flatMap((mcpu) => (mcpu.endsWith('-generic') ? [] : [Target.get(isa, { mcpu })!]));
  if (all.every((gpu) => gpu.supports(opcode))) return 'all';
  const parts = [...groupBy(all, ({ generation }) => generation)].flatMap(([generation, gpus]) => {
    const having = gpus.filter((gpu) => gpu.supports(opcode));
    return having.length === gpus.length ? [`gfx${generation}`] : namesOf(having);
  });
  return parts.join(', ') || 'none';
}

function hazardLine(title: string, rules: readonly HazardRule[]): string {
  const names = [...new Set(rules)].map(({ name }) => name);
  return names.length === 0 ? '' : `${title}: ${codeList(names)}`;
}

function namesOf(targets: readonly Target[]): string[] {
  return [...new Set(targets.map(({ name }) => name))];
}
