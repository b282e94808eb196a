import { LLVM_VERSIONS, RULE_SETS, SEVERITY_LEVELS, STAGES, WAVE_SIZES, type Settings } from '@amdgpu-mir/shared';
import { parseMattr } from '../target/features.ts';
import type { Releases } from '../release/release.ts';
import type { Isa } from '../target/isa.ts';
import { parseTargetId } from '../target/target-id.ts';
import { ALL_RULES } from '../rules/index.ts';
import { GROUPS, isSelected } from '../rules/rule.ts';
import { listOf } from '../support/wording.ts';
import { Target } from '../target/target.ts';

/** Says what is wrong with a value, if anything. */
type Validator = (value: unknown, releases: Releases) => string | undefined;

/** A name is right if any release has it. An empty one needs no tables. */
function inAnyRelease(problemIn: (value: unknown, isa: Isa) => string | undefined): Validator {
  return (value, releases) =>
    value === '' || releases.some(({ isa }) => !problemIn(value, isa)) ? undefined : problemIn(value, releases[0].isa);
}

const LARGEST_COUNT = 1_000_000;

function countProblem(unit: string): Validator {
  return (value) =>
    typeof value === 'number' && Number.isInteger(value) && value >= 0 && value <= LARGEST_COUNT
      ? undefined
      : `${quoted(value)} is not a whole number of ${unit} from 0 to ${LARGEST_COUNT}`;
}

const VALIDATORS: Record<keyof Settings, Validator> = {
  mcpu: inAnyRelease(gpuProblem),
  mattr: inAnyRelease(featuresProblem),
  waveSize: (value) => choiceProblem(value, WAVE_SIZES),
  defaultMcpu: inAnyRelease(gpuProblem),
  stage: (value) => choiceProblem(value, STAGES),
  rules: (value) => choiceProblem(value, RULE_SETS),
  only: selectionProblem,
  severity: (value) => (isMapping(value) ? undefined : `${quoted(value)} does not map codes to severities`),
  llvm: (value) => choiceProblem(value, LLVM_VERSIONS),
  tables: (value) => (typeof value === 'string' ? undefined : `${quoted(value)} is not a path`),
  dynamicLds: countProblem('bytes'),
  vmemLatency: countProblem('cycles'),
  ldsLatency: countProblem('cycles'),
  smemLatency: countProblem('cycles'),
};

export interface SettingProblem {
  readonly key: keyof Settings;
  /** The one entry of the setting that is wrong. The others hold. */
  readonly entry?: string;
  readonly value: unknown;
  readonly message: string;
}

export interface ReadSettings {
  readonly valid: Partial<Settings>;
  readonly problems: readonly SettingProblem[];
}

/** Sorts what flags or an editor sent into usable values and complaints. Null and absent values are unset. */
export function readSettings(given: unknown, releases: Releases): ReadSettings {
  const valid: Record<string, unknown> = {};
  const problems: SettingProblem[] = [];
  for (const key of Object.keys(VALIDATORS) as (keyof Settings)[]) {
    let value = (given as Record<string, unknown> | null | undefined)?.[key];
    if (value === undefined || value === null) continue;
    // In JSON, `"llvm": 22` is what people write.
    if (typeof value === 'number' && (key === 'llvm' || key === 'waveSize')) value = String(value);
    if (key === 'severity' && isMapping(value)) {
      const entries = Object.entries(value).filter(([name, level]) => {
        const message = selectionProblem([name]) ?? choiceProblem(level, SEVERITY_LEVELS);
        if (message) problems.push({ key, entry: name, value: level, message });
        return !message;
      });
      value = Object.fromEntries(entries);
    }
    const message = VALIDATORS[key](value, releases);
    if (message) problems.push({ key, value, message });
    else valid[key] = value;
  }
  return { valid, problems };
}

export function choiceProblem(value: unknown, choices: readonly string[]): string | undefined {
  return choices.includes(value as string) ? undefined : `${quoted(value)} is not ${listOf(choices, 'or')}`;
}

/** The GPUs by their gfx names, oldest first, without llc's code names for some of them. */
export function gfxNames(isa: Isa): string[] {
  const sortKey = (name: string): string =>
    name.endsWith('-generic') ? `~${name.replace(/^gfx9/, 'gfx09')}` : name.slice('gfx'.length).padStart(4, '0');
  const names = isa.gpuNames().filter((name) => name.startsWith('gfx'));
  return names.sort((a, b) => (sortKey(a) < sortKey(b) ? -1 : 1));
}

function gpuProblem(mcpu: unknown, isa: Isa): string | undefined {
  if (typeof mcpu !== 'string') return `${quoted(mcpu)} is not a GPU's name`;
  const id = parseTargetId(mcpu);
  const target = Target.get(isa, { mcpu: id.mcpu });
  if (target) {
    const lacking = parseMattr(id.mattr).find(
      ({ feature }) => !target.has(feature === 'xnack' ? 'xnack-support' : 'sramecc-support'),
    );
    return lacking && `${quoted(mcpu)} is not a target ID: ${id.mcpu} has no ${lacking.feature}`;
  }
  if (mcpu.includes(':') && id.mcpu === mcpu)
    return `${quoted(mcpu)} is not a target ID such as 'gfx942:sramecc+:xnack-'`;
  return `unknown GPU ${quoted(mcpu)}; LLVM ${isa.llvmVersion} has ${gfxNames(isa).join(', ')}`;
}

function featuresProblem(mattr: unknown, isa: Isa): string | undefined {
  if (typeof mattr !== 'string') return `${quoted(mattr)} is not a list of features such as '+wavefrontsize64,-xnack'`;
  const unknown = parseMattr(mattr).find(({ feature }) => !isa.featureNames().some((name) => name === feature));
  return unknown && `unknown feature ${quoted(unknown.feature)}; the names are those of llc's -mattr`;
}

function selectionProblem(names: unknown): string | undefined {
  if (!Array.isArray(names)) return `${quoted(names)} is not a list of groups and codes`;
  const isKnown = (name: string): boolean =>
    GROUPS.some((group) => group === name) || ALL_RULES.some(({ code }) => isSelected(code, [name]));
  const unknown = names.findIndex((name: string) => !isKnown(name));
  if (unknown < 0) return undefined;
  return `unknown group or code ${quoted(names[unknown])}; 'amdgpu-mir explain' lists them`;
}

/** The setting that a problem is in, as `mcpu` or `severity["spare"]`. */
export function nameOfSetting({ key, entry }: SettingProblem): string {
  return entry === undefined ? key : `${key}[${JSON.stringify(entry)}]`;
}

/** A stronger source's settings over a weaker one's. `severity` is merged entry by entry. */
export function overlay(weaker: Settings, stronger: Partial<Settings>): Settings {
  return { ...weaker, ...stronger, severity: { ...weaker.severity, ...stronger.severity } };
}

export function isMapping(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function quoted(value: unknown): string {
  return typeof value === 'string' ? `'${value}'` : JSON.stringify(value);
}
