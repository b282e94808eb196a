// A file as a lit test: its FileCheck commands, its directives, and the RUN lines whose output we can predict.
import { fileCheckCommandsOf, type FileCheckCommand } from '../../frontend/filecheck/command.ts';
import { DirectiveReader, type CheckDirective } from '../../frontend/filecheck/directive.ts';
import { parseRunLines } from '../../frontend/mir/lit.ts';
import type { LlcCommand } from '../../mir/llc-command.ts';
import { WAIT_PASSES, type WaitGroup } from '../../mir/stage.ts';
import { isAmdgcn } from '../../target/triple.ts';
import type { Outline } from '../outline.ts';
import { perSection, type Section } from '../sections.ts';

export interface CheckLine {
  /** Within the file. */
  readonly line: number;
  readonly directive: CheckDirective;
}

/** `llc -run-pass=PASS %s -o - | FileCheck %s`, for passes that insert waits. */
export interface WaitRun {
  readonly llc: LlcCommand;
  readonly prefixes: readonly string[];
  readonly allowsUnusedPrefixes: boolean;
  /** In the order in which they run. */
  readonly groups: readonly WaitGroup[];
}

/** Any other option may change what llc prints. */
const KNOWN_OPTION =
  /^--?(?:mtriple|march|mcpu|mattr|run-pass|passes|o|x|O[1-3]|verify-machineinstrs|amdgpu-sgpr-hazard-[\w-]+)(?:=|$)|^-$/;
const GROUP_OF_PASS = new Map(Object.entries(WAIT_PASSES).map(([group, pass]) => [pass as string, group as WaitGroup]));

/** It lasts for as long as the RUN lines stay the same. */
export class LitTest {
  readonly fileChecks: readonly FileCheckCommand[];
  readonly prefixes: ReadonlySet<string>;
  readonly waitRuns: readonly WaitRun[];
  private readonly reader: DirectiveReader;

  constructor({ runComments, commands }: Pick<Outline, 'runComments' | 'commands'>) {
    this.fileChecks = fileCheckCommandsOf(parseRunLines(runComments));
    this.prefixes = new Set(this.fileChecks.flatMap(({ prefixes }) => prefixes.map(({ text }) => text)));
    this.reader = new DirectiveReader(
      this.prefixes,
      new Set(['RUN', ...this.fileChecks.flatMap(({ commentPrefixes }) => commentPrefixes)]),
    );
    const mayFail = runComments.some(({ keyword }) => keyword === 'XFAIL');
    this.waitRuns = mayFail ? [] : this.fileChecks.flatMap((fileCheck) => waitRunOf(fileCheck, commands) ?? []);
  }

  /** With those that FileCheck skips: of a prefix that no RUN line has, or without a colon. */
  checkLinesIn(sections: readonly Section[]): CheckLine[] {
    const all: CheckLine[] = [];
    let start = 0;
    for (const section of sections) {
      for (const { line, directive } of this.readSection(section)) all.push({ line: start + line, directive });
      start += section.lines.length;
    }
    this.reader.forgetBeyond(start + 2000);
    return all;
  }

  private readonly readSection = perSection(({ lines }) => {
    const found: CheckLine[] = [];
    for (let line = 0; line < lines.length; line++) {
      const directive = this.reader.read(lines[line]!);
      if (directive) found.push({ line, directive });
    }
    return found;
  });
}

/** Those that FileCheck reads with these prefixes. */
export function checksWith<Check extends CheckLine>(prefixes: readonly string[], checks: readonly Check[]): Check[] {
  return checks.filter(({ directive }) => directive.hasColon && prefixes.includes(directive.prefix));
}

function waitRunOf(fileCheck: FileCheckCommand, commands: readonly LlcCommand[]): WaitRun | undefined {
  const { pipe, isPlain, readsThisFile, prefixes, allowsUnusedPrefixes } = fileCheck;
  const words = pipe.length === 1 ? pipe[0]!.words : [];
  const llc = commands.find(({ line }) => line === words[0]?.line);
  if (!llc || llc.expectsFailure || !isAmdgcn(llc.triple) || !isPlain || !readsThisFile) return undefined;
  const isKnown = ({ text }: { text: string }): boolean =>
    text.startsWith('-') ? KNOWN_OPTION.test(text) : !/[>%]/.test(text) || /^<?%s$/.test(text);
  const groups = llc.passes.flatMap((pass) => GROUP_OF_PASS.get(pass) ?? []);
  const readsTest = words.some(({ text }) => text.endsWith('%s'));
  if (groups.length === 0 || groups.length < llc.passes.length || !readsTest || !words.every(isKnown)) return undefined;
  return { llc, prefixes: prefixes.map(({ text }) => text), allowsUnusedPrefixes, groups };
}
