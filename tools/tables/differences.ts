// What differs between two instruction tables, and where a source text names it.
import type { Isa } from '../../server/src/target/isa.ts';
import type { Opcode } from '../../server/src/target/opcode.ts';
import { Target } from '../../server/src/target/target.ts';

export interface Difference {
  readonly kind: 'opcode' | 'feature' | 'GPU' | 'class' | 'register' | 'intrinsic';
  readonly name: string;
  /** `added`, `removed`, or what changed. Many names share one such text. */
  readonly change: string;
}

type Facts = Record<string, readonly string[]>;

export function differencesBetween(before: Isa, after: Isa): Difference[] {
  const gpus = before.gpuNames().filter((gpu) => after.gpuNames().includes(gpu));
  const targets = new Map([before, after].map((isa) => [isa, gpus.map((mcpu) => Target.get(isa, { mcpu })!)]));
  const compare = (
    kind: Difference['kind'],
    namesOf: (isa: Isa) => readonly string[],
    factsOf: (isa: Isa, name: string) => Facts = () => ({}),
  ): Difference[] => {
    const [old, current] = [new Set(namesOf(before)), new Set(namesOf(after))];
    return [...new Set([...old, ...current])].sort().flatMap((name) => {
      if (!old.has(name) || !current.has(name)) return { kind, name, change: old.has(name) ? 'removed' : 'added' };
      return changesOf(factsOf(before, name), factsOf(after, name)).map((change) => ({ kind, name, change }));
    });
  };
  return [
    ...compare('GPU', (isa) => isa.gpuNames(), gpuFacts),
    ...compare('feature', (isa) => isa.featureNames()),
    ...compare('opcode', mirOpcodes, (isa, name) => opcodeFacts(isa.opcode(name)!, targets.get(isa)!)),
    ...compare('class', (isa) => isa.registerClassNames()),
    ...compare('register', (isa) => isa.specialRegisterNames()),
    ...compare('intrinsic', (isa) => isa.intrinsicNames()),
  ];
}

/** The lines of a text that name something that was changed or removed. An opcode's suffixes may be left off. */
export function mentionsIn(text: string, differences: readonly Difference[]): { line: number; name: string }[] {
  const changed = differences.filter(({ change }) => change !== 'added');
  const opcodes = changed.filter(({ kind }) => kind === 'opcode').map(({ name }) => name);
  const words = new Set([...opcodes, ...opcodes.map((name) => name.replace(/_[a-z].*/, ''))]);
  // A GPU is named in every other explanation, and rules are gated by features.
  const quoted = new Set(changed.filter(({ kind }) => kind !== 'GPU').map(({ name }) => `'${name}'`));
  return text.split('\n').flatMap((line, index) => {
    const names = [
      ...(line.match(/\w+/g) ?? []).filter((word) => words.has(word)),
      ...(line.match(/'[\w.-]+'/g) ?? []).filter((word) => quoted.has(word)).map((word) => word.slice(1, -1)),
    ];
    return [...new Set(names)].map((name) => ({ line: index + 1, name }));
  });
}

/** Those that llc prints in MIR. */
function mirOpcodes(isa: Isa): string[] {
  return isa.opcodeNames().filter((name) => {
    const { isPseudo, isImage, isVOPD } = isa.opcode(name)!;
    return isPseudo || isImage || isVOPD;
  });
}

function gpuFacts(isa: Isa, mcpu: string): Facts {
  const target = Target.get(isa, { mcpu })!;
  const features = isa.featureNames().filter((feature) => target.has(feature));
  return { features, limits: Object.entries(target.limits).map((pair) => pair.join('=')) };
}

function opcodeFacts(opcode: Opcode, targets: readonly Target[]): Facts {
  const { operands, implicitDefs, implicitUses } = opcode;
  const label = (position: number): string => operands[position]?.name || `#${position}`;
  // Images and VOPD are thousands of forms of a few operations, each for one generation.
  const having = opcode.isPseudo ? targets.filter((target) => target.supports(opcode)) : [];
  return {
    operands: operands.map(({ type, tiedTo }, at) => `${label(at)}:${type}${tiedTo < 0 ? '' : `=${label(tiedTo)}`}`),
    implicit: [...implicitDefs.map((register) => `def:${register.toString()}`), ...implicitUses.map(String)],
    flags: Object.entries(opcode).flatMap(([flag, value]) => (value === true ? flag : [])),
    GPUs: having.map(({ name }) => name),
    latency: [...new Set(having.map((target) => String(target.latency(opcode))))].sort(),
  };
}

function changesOf(before: Facts, after: Facts): string[] {
  return Object.entries(before).flatMap(([fact, old]) => {
    const current = after[fact]!;
    if (old.join() === current.join()) return [];
    const edits = [
      ...old.filter((item) => !current.includes(item)).map((item) => `-${item}`),
      ...current.filter((item) => !old.includes(item)).map((item) => `+${item}`),
    ];
    return `${fact} ${edits.join(' ') || 'reordered'}`;
  });
}
