// Which release of LLVM a file is read as. Its text narrows the choice; what is left goes to the one that fits best.
import type { Settings } from '@amdgpu-mir/shared';
import type { YamlNode } from '../frontend/mir/header.ts';
import type { IrModule } from '../ir/module.ts';
import type { LlcCommand } from '../mir/llc-command.ts';
import { OPTION_NAMES, SPELLINGS } from '../release/dialect.ts';
import { ANY_FUNCTION, type Schema } from '../release/function-schema.ts';
import { rulesOf, type Lifetime } from '../release/lifetime.ts';
import type { Release, Releases } from '../release/release.ts';
import { isSelected } from '../rules/rule.ts';
import { otherVersion } from '../rules/syntax/other-version.ts';
import { unknownGpu } from '../rules/verify/target.ts';
import { getOrCreate } from '../support/get-or-create.ts';
import { isAmdgpuTriple } from '../target/triple.ts';
import type { Diagnostic } from './diagnostic.ts';
import type { FunctionUnit } from './function-unit.ts';
import type { Layout } from './layout.ts';

export interface Candidates {
  /** Where several fit equally well, the first is taken. */
  readonly releases: Releases;
  /** Why the first is first. Completes "because ...". */
  readonly reason: string;
  /** The text shows the newest release that we know, so it may be from a later one. */
  readonly mayBeNewer: boolean;
}

interface Sign extends Lifetime {
  readonly reason: string;
}

/** Reads no tables. */
export function candidatesOf(
  all: Releases,
  layout: Layout,
  commands: readonly LlcCommand[],
  settings: Settings,
): Candidates {
  const only = (release: Release, reason: string, mayBeNewer = false): Candidates => ({
    releases: [release],
    reason,
    mayBeNewer,
  });
  const chosen = all.find(({ major }) => String(major) === settings.llvm);
  if (chosen) return only(chosen, 'it is chosen');
  if (all.length === 1) return only(all[0], 'the tables are from it');

  const signs = signsOf(layout, commands);
  const shown = all.filter((release) => signs.every((sign) => release.has(sign)));
  const mayBeNewer = signs.some(({ since }) => since === all[0].major);
  if (shown.length === 1) return only(shown[0]!, signs[0]!.reason, mayBeNewer);
  const oldest = all.at(-1)!;
  const older = signs.find(({ until = Infinity }) => until <= oldest.major);
  if (older) return only(oldest, `${older.reason}, and it is the oldest that is known`);

  // A build from between two releases has signs of both.
  const fitting = shown.length > 0 ? shown : all;
  const option = optionOf(layout, commands, settings);
  const byRules = fitting.find(({ major }) => major === rulesOf(settings));
  const byOption = option && fitting.find((release) => release.has(option));
  const first = byRules ?? byOption ?? fitting[0]!;
  return {
    releases: [first, ...fitting.filter((release) => release !== first)],
    reason: byRules ? 'its rules are chosen' : byOption ? option.reason : 'it is the newest that the file fits',
    mayBeNewer,
  };
}

/** The groups that say whether a release's parser and verifier accept a file. */
export const FITTING_GROUPS = ['syntax', 'verify'];

/** How badly a file fits the release that found these. A GPU or a spelling that it lacks outweighs any errors. */
export function misfitOf(found: readonly Diagnostic[]): number {
  let penalty = 0;
  for (const { rule, severity, isWeakSign } of found) {
    if (rule === unknownGpu) penalty += 1e12;
    else if (rule === otherVersion) penalty += isWeakSign ? 1 : 1e6;
    else if (severity === 'error' && isSelected(rule.code, FITTING_GROUPS)) penalty++;
  }
  return penalty;
}

/** Those of the triples, and of the first function that has any. */
function signsOf({ parts }: Layout, commands: readonly LlcCommand[]): Sign[] {
  const triple = [...commands, parts[0]!.ir?.module].map((each) => each?.triple).find(isAmdgpuTriple);
  const signs: Sign[] = triple ? [{ ...SPELLINGS.amdgpuTriple, reason: `the triple is ${triple}` }] : [];
  for (const { units } of parts)
    for (const { unit } of units) {
      const own = signsOfFunction(unit);
      if (own.length > 0) return [...signs, ...own];
    }
  return signs;
}

const signsByHeader = new WeakMap<YamlNode, readonly Sign[]>();

function signsOfFunction(unit: FunctionUnit): readonly Sign[] {
  const { header, info, lines } = unit.text;
  if (unit.hasPercentRegisters) return [{ ...SPELLINGS.percentRegisters, reason: "physical registers start with '%'" }];
  return getOrCreate(signsByHeader, header, () =>
    info.banner?.pass ? signsOfDump(lines) : signsOfKeys(header, ANY_FUNCTION),
  );
}

function signsOfKeys(node: YamlNode, schema: Schema): Sign[] {
  if (node.kind === 'sequence' && schema.kind === 'sequence')
    return node.items[0] ? signsOfKeys(node.items[0], schema.item) : [];
  if (node.kind !== 'mapping' || schema.kind !== 'mapping') return [];
  return node.entries.flatMap(({ key, value }) => {
    const [inner, lifetime] = [schema.keys.get(key.value), schema.lifetimes.get(key.value)];
    if (lifetime) return [{ ...lifetime, reason: `a header has the key '${key.value}'` }];
    return inner ? signsOfKeys(value, inner) : [];
  });
}

/** llc printed a dump, so a number in a wait is a sign too. */
function signsOfDump(lines: readonly string[]): Sign[] {
  for (const line of lines) {
    const first = line.includes('S_WAITCNT') ? /\bS_WAITCNT(?:_soft|_DEPCTR)? ([.\d-])/.exec(line)?.[1] : undefined;
    if (first === '.') return [{ ...SPELLINGS.operandsInWords, reason: 'a dump has waits in words' }];
    if (first) return [{ until: SPELLINGS.operandsInWords.since, reason: 'a dump has waits in numbers' }];
  }
  return [];
}

const attributesByModule = new WeakMap<IrModule, string>();

/** llc ignores a feature or an attribute that it lacks, so one only says what the author meant. */
function optionOf({ parts }: Layout, commands: readonly LlcCommand[], { mattr }: Settings): Sign | undefined {
  const module = parts[0]!.ir?.module;
  if (module && !attributesByModule.has(module)) {
    const distinct = new Set(Array.from(module.functions.values(), ({ attributes }) => [...attributes].join()));
    attributesByModule.set(module, [...distinct].join());
  }
  const given = commands.flatMap((command) => [command.mattr, ...Object.keys(command.options)]);
  const names = new Set([mattr, ...given, module && attributesByModule.get(module)].join().split(/,[+-]?|^[+-]/));
  const [name, lifetime] = Object.entries(OPTION_NAMES).find(([each]) => names.has(each)) ?? [];
  return lifetime && { ...lifetime, reason: `only it knows '${name}'` };
}
