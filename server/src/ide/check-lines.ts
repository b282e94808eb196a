// A lit test's FileCheck directives, and the function that each is about.
import { isFileCheck, optionValues, parseRunLines } from '../frontend/mir/lit.ts';
import type { Span } from '../text/source.ts';
import type { MirDocument, PlacedFunction } from '../workspace/document.ts';

export interface CheckLine {
  /** Within the file. */
  readonly line: number;
  /** The column at which `pattern` starts. */
  readonly column: number;
  readonly prefix: string;
  readonly pattern: string;
  /** The function whose checks start here, and where the pattern has its name or the start of it. */
  readonly label: (Span & { readonly of: PlacedFunction }) | undefined;
  /** Undefined where neither a label nor the place tells. */
  readonly owner: PlacedFunction | undefined;
}

const DIRECTIVE = /[#;]\s*([A-Za-z][\w-]*?)(?:-(NEXT|SAME|NOT|DAG|LABEL|EMPTY|COUNT-\d+))?(?:\{LITERAL\})?:/;
const NOT_A_PREFIX = /[a-z]|^(?:RUN|COM|NOTE|TODO|FIXME|XXX|REQUIRES|UNSUPPORTED|XFAIL|DEFINE|REDEFINE)$/;
const AFTER_NAME_KEY = /(?<=^\s*(?:\{\{.*?\}\})?name:(?:\s|\{\{.*?\}\})*)[\w.$-]+|(?<=\bfunction:?\s+['@]?)[\w.$-]+/g;
const WORD = /(?<![%$\w.-])[\w.-][\w.$-]*/g;

export function checkLinesOf(document: MirDocument): CheckLine[] {
  const { functions, runComments } = document.outline;
  const declared = new Set(
    parseRunLines(runComments)
      .flatMap(({ commands }) => commands.filter(isFileCheck))
      .flatMap((command) => optionValues(command, 'check-prefix', 'check-prefixes'))
      .flatMap(({ text }) => text.split(',')),
  );
  const byName = new Map(functions.map((placed) => [placed.unit.text.name, placed]));
  const found: CheckLine[] = [];
  /** The first function whose body does not end above the line. */
  let next = 0;
  let labelled = functions.length === 1 ? functions[0] : undefined;
  for (const [line, text] of document.source.lines.entries()) {
    while (next < functions.length && functions[next]!.start + functions[next]!.unit.text.body.end <= line) next++;
    const directive = DIRECTIVE.exec(text);
    const [whole = '', prefix = '', suffix] = directive ?? [];
    if (!directive || (!declared.has(prefix) && suffix === undefined && NOT_A_PREFIX.test(prefix))) continue;
    const column = directive.index + whole.length;
    const pattern = text.slice(column);
    const near = functions[next];
    const label = labelIn(pattern, suffix === 'LABEL', byName, near);
    labelled = label?.of ?? labelled;
    const isInBody = near !== undefined && line >= near.start + near.unit.text.body.start;
    found.push({ line, column, prefix, pattern, label, owner: isInBody ? near : labelled });
  }
  return found;
}

/** A pattern need not reach the end of the line, so the start of the name of the function below finds that too. */
function labelIn(
  pattern: string,
  isLabel: boolean,
  byName: ReadonlyMap<string, PlacedFunction>,
  near: PlacedFunction | undefined,
): CheckLine['label'] {
  const isAlone = /^\s*[\w.$-]+:?\s*$/.test(pattern);
  const words = [...pattern.matchAll(AFTER_NAME_KEY), ...(isLabel || isAlone ? pattern.matchAll(WORD) : [])];
  const whole = words.find(([word]) => byName.has(word));
  const isStart = (word: string): boolean =>
    word !== 'name' && word !== 'bb' && !!near?.unit.text.name.startsWith(word);
  const word = whole ?? words.find(([text]) => isStart(text));
  return word && { start: word.index, end: word.index + word[0].length, of: byName.get(word[0]) ?? near! };
}
