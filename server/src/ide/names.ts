// Finds the names on a line by their sigils alone, so that it reads headers, IR and half-typed code alike.
import { unescape } from '../ir/names.ts';
import type { Span } from '../text/source.ts';

/** `ir` is a value or block of the function's IR. */
export type NameKind = 'virtual' | 'block' | 'stack' | 'fixed-stack' | 'const' | 'jump-table' | 'ir' | 'global';

/** Spans the name with its sigil or prefix. */
export interface Name extends Span {
  readonly kind: NameKind;
  /** Without sigil, quotes or leading zeros. */
  readonly text: string;
  /** What a rename replaces. */
  readonly bare: Span;
  readonly isDefinition: boolean;
}

const QUOTED = String.raw`"[^"]*"?`;
const IR_NAME = String.raw`"[^"]*"|[\w.$-]+`;
const IR_REFERENCE = String.raw`%ir(?:-block)?\.(?<ir>${IR_NAME})|@(?<global>${IR_NAME})`;
const MIR_REFERENCE =
  String.raw`(?:%(?<object>bb|stack|fixed-stack|const|jump-table)|(?<![\w.$%&-])(?<label>bb))\.(?<number>\d+)(?:\.(?<suffix>[\w.$-]+))?` +
  String.raw`|${IR_REFERENCE}|%(?:subreg|bb|stack|fixed-stack|const|jump-table|ir|ir-block)\.|%(?<virtual>\d+|[\w$-]+)`;

const IN_BODY = new RegExp(String.raw`;.*|^\s*#.*|/\*.*?(?:\*/|$)|${MIR_REFERENCE}|${QUOTED}`, 'g');
/** The header's references stand within YAML's quotes. */
const IN_HEADER = new RegExp(String.raw`(?:^|\s)#.*|${MIR_REFERENCE}`, 'g');
const IN_IR = new RegExp(
  String.raw`;.*|^#.*|(?<=^\s*)(?<irLabel>${IR_NAME}):|%(?<ir>${IR_NAME})|(?:@|(?<![\w.$-])\$)(?<global>${IR_NAME})|${QUOTED}`,
  'g',
);

export function namesInBody(line: string): Name[] {
  return namesBy(IN_BODY, line);
}

export function namesInHeader(line: string): Name[] {
  return namesBy(IN_HEADER, line).filter(({ isDefinition }) => !isDefinition);
}

export function namesInIr(line: string): Name[] {
  const isSignature = /^\s*(?:define|declare)\b/.test(line);
  const names = namesBy(IN_IR, line);
  const own = isSignature ? names.find(({ kind }) => kind === 'global') : undefined;
  return names.map((name) => {
    const rest = line.slice(name.end, name.end + 8);
    const isParameter = own && name.kind === 'ir' && name.start > own.start && /^\s*(?:[,)]|$)/.test(rest);
    const isAssigned = /^\s*=/.test(rest) && line[name.start] !== '$';
    return name === own || isParameter || isAssigned ? { ...name, isDefinition: true } : name;
  });
}

/** `%007` is `%7`. */
export function canonical(name: string): string {
  return name.startsWith('"') ? unescape(name.slice(1, -1)) : name.replace(/^0+(?=\d+$)/, '');
}

function namesBy(pattern: RegExp, line: string): Name[] {
  const names: Name[] = [];
  for (const match of line.matchAll(pattern)) {
    const { object, label, number, suffix, irLabel, ir, global, virtual } = match.groups!;
    const [start, end] = [match.index, match.index + match[0].length];
    const add = (kind: NameKind, text: string, bareEnd: number, span: Span, isDefinition = false): void => {
      const bare = { start: bareEnd - text.length, end: bareEnd };
      names.push({ kind, text: canonical(text), ...span, bare, isDefinition });
    };
    if (number) {
      const kind = object && object !== 'bb' ? (object as NameKind) : 'block';
      add(kind, number, suffix ? end - suffix.length - 1 : end, { start, end }, label !== undefined);
      // `%bb.1.loop` and `%stack.0.buffer` also name something in the IR.
      if (suffix) add('ir', suffix, end, { start: end - suffix.length, end });
    } else if (irLabel) add('ir', irLabel, end - 1, { start, end: end - 1 }, true);
    else if (ir ?? global ?? virtual)
      add(ir ? 'ir' : global ? 'global' : 'virtual', (ir ?? global ?? virtual)!, end, { start, end });
  }
  return names;
}
