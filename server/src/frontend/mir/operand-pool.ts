import type { Scanner } from './scanner.ts';
import type { OperandSyntax } from './tree.ts';

/** Up to what ends an operand: a comma, a comment, `=`, `::`, a brace or the end of the line. */
const EXTENT = /[^,;={:]*(?::[^,;={:]+)?/y;
const LAST_COLUMN = 2000;

/**
 * Interns registers and immediates by their text and column, so that each is parsed once. With the column in the key,
 * an operand keeps its span and two of one instruction stay distinct, and a pool still holds a tenth as many or fewer.
 */
export class OperandPool {
  private readonly byColumn = new Map<number, Map<string, OperandSyntax>>();
  private readonly parse: (scanner: Scanner) => OperandSyntax | undefined;

  constructor(parse: (scanner: Scanner) => OperandSyntax | undefined) {
    this.parse = parse;
  }

  take(scanner: Scanner): OperandSyntax | undefined {
    const start = (EXTENT.lastIndex = scanner.start());
    if (start > LAST_COLUMN) return this.parse(scanner);
    EXTENT.test(scanner.text);
    const text = scanner.text.slice(start, EXTENT.lastIndex);
    let known = this.byColumn.get(start);
    if (!known) this.byColumn.set(start, (known = new Map()));
    const isWhole = scanner.text.charAt(EXTENT.lastIndex) !== ':' || scanner.text.startsWith('::', EXTENT.lastIndex);
    const pooled = isWhole ? known.get(text) : undefined;
    if (pooled) {
      scanner.moveTo(pooled.end);
      return pooled;
    }
    const operand = this.parse(scanner);
    const isPlain = operand?.kind === 'register' || operand?.kind === 'immediate';
    if (isPlain && isWhole && operand.end === start + text.trimEnd().length) known.set(text, operand);
    return operand;
  }
}
