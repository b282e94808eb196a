// The functions of a `-print-after-all` log, and code pasted without a function around it. Their syntax is near
// enough to MIR's for the same parser to read it.
import { hasAmdgpuCode } from '@amdgpu-mir/shared';
import { opcodePattern } from '../../target/names.ts';
import { RETURNS_TO_CALLER } from '../../target/opcode-lists.ts';
import type { Header, YamlEntry, YamlScalar } from './header.ts';
import { parseModule, type IrFunction } from '../../ir/module.ts';
import { delimiterOn, withoutPrefixes } from './log.ts';
import { rangeOn, type Range } from '../../text/source.ts';
import type { Banner } from '../../mir/function-info.ts';
import type { BodyExtent } from './body-extent.ts';

export interface Dump {
  /** The lines in MIR's spelling. Every column stays where it is. */
  readonly lines: readonly string[];
  readonly header: Header;
  readonly body: BodyExtent;
  readonly banner: Banner;
  readonly isExcerpt: boolean;
  readonly mayReserveVgprs: boolean;
}

const BANNER = /^(?:[#;] )?\*\*\* IR Dump (After|Before) (.*?)(?: on \S+)? \*\*\*/;
const TITLE = /^# Machine code for function ?(.*?)(?::(?: ([\w, ]*))?)?$/;
const SLOT_INDEX = /^\s*\d+B(?=\s)/;
const RETURN = new RegExp(opcodePattern(RETURNS_TO_CALLER));
const ONLY_IN_SHADERS = new RegExp(opcodePattern('EXP EXP_DONE EXP_ROW EXP_ROW_DONE SI_RETURN_TO_EPILOG'));
const SETS_ALL_LANES = `${opcodePattern('S_OR_SAVEEXEC_B32 S_OR_SAVEEXEC_B64 S_XOR_SAVEEXEC_B32 S_XOR_SAVEEXEC_B64')} -1`;
const WHOLE_WAVE = new RegExp(
  `${opcodePattern('V_WRITELANE_B32 SI_SPILL_S32_TO_VGPR ENTER_STRICT_WWM ENTER_STRICT_WQM EXIT_STRICT_WWM EXIT_STRICT_WQM')}|${SETS_ALL_LANES}`,
);
/** A label, a block's list, or an instruction. */
const CODE =
  /^\s*(?:\d+B\s+)?(?:bb\.\d|successors:|liveins:\s*\$|(?:[a-z-]+ )*(?:[$%][^=]*=\s*(?:[a-z-]+ )*[A-Z]|(?:[A-Z][A-Z\d]*_\w+|ADJCALLSTACK\w+|BUNDLE|EXP|INLINEASM|KILL)(?:\s|$)))/;
/** A blank line, a comment, a Markdown fence, a command line, a cut bundle's end, or a YAML document's start. */
const NO_CODE = /^\s*(?:$|[#;]|```|[$+] |(?:llc|clang)\S* -|(?:\}|---)\s*$)/;
const GAP = /^\s*[[(<]?(?:\.{3,}|\u2026|snip)[\])>]?\s*$/;
const LINES_BELOW_BANNER = 8;
const NO_HEADER: Header = { kind: 'mapping', entries: [], errors: [] };

const PROPERTY_KEYS: Readonly<Record<string, string>> = {
  IsSSA: 'isSSA',
  NoPHIs: 'noPhis',
  TracksLiveness: 'tracksRegLiveness',
  NoVRegs: 'noVRegs',
  Legalized: 'legalized',
  RegBankSelected: 'regBankSelected',
  Selected: 'selected',
  FailedISel: 'failedISel',
};

/** Whether the section is a machine function's dump, an excerpt of one, or pasted blocks or instructions. */
export function isDump(section: readonly string[]): boolean {
  if (titleLineOf(section) >= 0) return true;
  if (delimiterOn(section.at(-1))?.kind === 'end') return !section.some((line) => /^body\s*:\s*\|/.test(line));
  const lines = delimiterOn(section[0]) ? withoutPrefixes(section.slice(0, LINES_BELOW_BANNER)).slice(1) : section;
  return CODE.test(lines.find((line) => !NO_CODE.test(line)) ?? '');
}

/** Undefined unless `isDump`. */
export function readDump(section: readonly string[]): Dump | undefined {
  if (!isDump(section)) return undefined;
  const plain = withoutPrefixes(section);
  const titleLine = titleLineOf(section);
  const isClosed = delimiterOn(section.at(-1))?.kind === 'end';
  let end = isClosed ? section.length - 1 : section.length;
  // Whatever cut a dump short, such as a crash, has its own lines below.
  const isFollowing = (line: string): boolean =>
    (NO_CODE.test(line) && line.trim() !== '}') ||
    GAP.test(line) ||
    (titleLine >= 0 && !CODE.test(line) && !hasAmdgpuCode(line));
  while (end > titleLine + 1 && !isClosed && isFollowing(plain[end - 1]!)) end--;
  const firstCode = plain.findIndex((line) => CODE.test(line));
  const start = firstCode < 0 ? end : Math.min(firstCode, end);
  const lines = plain.map((line, index) => (index >= start && index < end ? respell(line) : line));
  if (!isClosed && !lines[end - 1]?.includes('%bb.')) forgetLastSuccessors(lines, start, end);
  return {
    lines,
    header: titleLine < 0 ? NO_HEADER : headerOf(section[titleLine]!, plain[titleLine]!, titleLine),
    isExcerpt: titleLine < 0 || !isClosed || lacksBlocks(lines.slice(start, end)),
    mayReserveVgprs: plain.some((line) => WHOLE_WAVE.test(line)),
    body: { key: Math.max(0, start - 1), start, end },
    banner: bannerOf(section[0]),
  };
}

/** The pass is empty if the line is not a banner. */
export function bannerOf(line: string | undefined): Banner {
  const [, when, pass = ''] = BANNER.exec(delimiterOn(line)?.text ?? '') ?? [];
  return { pass: /\(([^()]*)\)$/.exec(pass)?.[1] ?? pass, isBefore: when === 'Before' };
}

/**
 * Stands in for IR that a log does not show. How the code ends tells whether the hardware starts it; nothing is
 * assumed of a caller that is not seen. Its attributes, and whether each path returns, stay unknown.
 */
export function impliedIrOf(lines: readonly string[]): IrFunction {
  const has = (opcodes: RegExp): boolean => lines.some((line) => opcodes.test(line));
  const convention = has(RETURN) ? '' : has(ONLY_IN_SHADERS) ? 'amdgpu_ps' : 'amdgpu_kernel';
  return parseModule([`define ${convention} void @f() #0 {`, '  unreachable', '}']).functions.get('f')!;
}

/** A line that stands for lines left out. It is read as a broken instruction, across which nothing is concluded. */
export function isGap(line: string): boolean {
  return GAP.test(line);
}

function titleLineOf(section: readonly string[]): number {
  return section.slice(0, 2).findIndex((line) => delimiterOn(line)?.kind === 'title');
}

/** The last block of an excerpt may be cut short, and the waits before its branch missing with it. */
function forgetLastSuccessors(lines: string[], start: number, end: number): void {
  for (let line = end - 1; line >= start && !/^\s*bb\./.test(lines[line]!); line--) {
    if (/^\s*successors:/.test(lines[line]!)) lines[line] = '';
  }
}

/** LLVM prints every block that it names, so someone cut such a dump. */
function lacksBlocks(body: readonly string[]): boolean {
  const text = body.join('\n');
  const labels = new Set(Array.from(text.matchAll(/^[ \t]*bb\.(\d+)/gm), ([, number]) => number));
  if (!/^\s*bb\./.test(body[0] ?? 'bb.') || body.some(isGap)) return true;
  return Array.from(text.matchAll(/%bb\.(\d+)/g)).some(([, number]) => !labels.has(number));
}

function headerOf(title: string, blanked: string, line: number): Header {
  const [, name = '', list = ''] = TITLE.exec(delimiterOn(title)!.text) ?? [];
  const start = Math.max(0, blanked.indexOf(name, blanked.indexOf('function') + 'function'.length));
  const scalar = (value: string, range: Range): YamlScalar => ({ kind: 'scalar', value, range });
  const nameRange = rangeOn(line, { start, end: start + name.length });
  const nowhere = rangeOn(line, { start: 0, end: 0 });
  const entries: YamlEntry[] = [{ key: scalar('name', nowhere), value: scalar(name, nameRange) }];
  const properties = list.split(', ');
  for (const [property, key] of Object.entries(PROPERTY_KEYS)) {
    entries.push({ key: scalar(key, nowhere), value: scalar(String(properties.includes(property)), nowhere) });
  }
  return { kind: 'mapping', entries, errors: [] };
}

function respell(line: string): string {
  const fitted =
    (text: string) =>
    (old: string): string =>
      text.padEnd(old.length);
  if (/^\s*(?:#|```|\$ )/.test(line)) return '';
  // A bundle's brace stands after the comment that gives the source line.
  const plain = line.replace(SLOT_INDEX, fitted('')).replace(/; (?=[^;"]* \{\s*$)/, '{;');
  if (plain.includes('INLINEASM')) {
    return plain
      .replace(/(?<=")(?: \[[a-z]+\])+/, (effects) => `,${effects.slice(1).replace(/[[\]]/g, ' ')}`)
      .replace(/(?<=, )(\$\d+:\[)([^\]]*)\]/g, (_, lead: string, flag: string) => `${' '.repeat(lead.length)}${flag} `);
  }
  return plain
    .replace(/<regmask [^>]{6,}>/, fitted('CustomRegMask()'))
    .replace(/!"[^"]*"|<cfi directive>/g, (text) => fitted(text.startsWith('!') ? '!0' : 'unknown')(text));
}
