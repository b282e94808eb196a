import { deleteStatement, insertAt, replaceSpan } from '../frontend/mir/lines.ts';
import { itemsAt, scalarAt } from '../frontend/mir/header.ts';
import { rangeOn, type Position, type Range, type TextEdit } from '../text/source.ts';
import type { MirDocument } from '../workspace/document.ts';
import { cursorAt } from './cursor.ts';
import { declarationOf, mentionsOf, namesAt, type Mention, type Named } from './mentions.ts';
import { canonical, type NameKind } from '../frontend/mir/names.ts';
import { physicalAt } from './physical-register.ts';
import { renameInChecks } from './rename-in-checks.ts';
import { asMir } from '../frontend/mir/mir-function.ts';

/** Says why a rename cannot be done. */
export interface Refusal {
  readonly refusal: string;
}

export interface Renaming {
  /** The lines count within the file. */
  readonly edits: readonly TextEdit[];
  /** What the user must know before the edits are made. */
  readonly warning?: string | undefined;
}

interface Spelling {
  /** What people may type before the new name. */
  readonly prefix: RegExp;
  readonly pattern: RegExp;
  readonly rule: string;
}

const PLAIN_IR_NAME = /^[A-Za-z_.][\w.$-]*$/;
/** LLVM cuts a longer name of a local value short, and then does not find it. */
const LONGEST_IR_NAME = 1024;
const IR_RULE = "starts with a letter, '_' or '.', and may go on with digits, '$' and '-'";

const SPELLINGS: Partial<Record<NameKind, Spelling>> = {
  virtual: {
    prefix: /^%/,
    pattern: /^(?:\d{1,9}|(?!(?:bb|stack|fixed-stack|const|jump-table|subreg|ir|ir-block)$)[A-Za-z_][\w$-]*)$/,
    rule: "A virtual register has a number, or a name of letters, digits and '_' other than bb, stack, const, subreg or ir.",
  },
  block: {
    prefix: /^%?bb\./,
    pattern: /^\d{1,9}$/,
    rule: "A block has a number, as in bb.7. The name in bb.7.loop is that of the IR's block: rename it there.",
  },
  ir: { prefix: /^%(?:ir\.|ir-block\.)?/, pattern: PLAIN_IR_NAME, rule: `A name in the IR ${IR_RULE}.` },
  global: { prefix: /^@/, pattern: PLAIN_IR_NAME, rule: `The name of a function or variable ${IR_RULE}.` },
};

export function prepareRename(
  document: MirDocument,
  position: Position,
): { range: Range; placeholder: string } | Refusal {
  const named = renameableAt(document, position);
  return 'refusal' in named
    ? named
    : { range: rangeOn(named.mention.line, named.mention.bare), placeholder: named.mention.text };
}

export function rename(document: MirDocument, position: Position, typed: string): Renaming | Refusal {
  const named = renameableAt(document, position);
  if ('refusal' in named) return named;
  const { kind, text } = named.mention;
  const { prefix, pattern, rule } = SPELLINGS[kind]!;
  const name = canonical(typed.trim().replace(prefix, ''));
  if (name === text) return { edits: [] };
  if (!pattern.test(name)) return { refusal: rule };
  if (kind === 'global' && name.startsWith('llvm.'))
    return { refusal: "Names that start with 'llvm.' are for intrinsics." };
  if (kind === 'ir' && name.length > LONGEST_IR_NAME)
    return { refusal: `A name in the IR has at most ${LONGEST_IR_NAME} characters.` };
  const [taken] = mentionsOf(document, { ...named, mention: { ...named.mention, text: name } });
  if (taken) return { refusal: `'${name}' is already in use on line ${taken.line + 1}.` };

  const mentions = mentionsOf(document, named);
  const edits =
    kind === 'virtual' && !/^\d/.test(name)
      ? nameRegister(document, named, mentions, name)
      : mentions.map(({ line, bare }) => replaceSpan(line, bare, name));
  if ('refusal' in edits) return edits;
  const checks = renameInChecks(document, named, name);
  return { edits: [...edits, ...checks.edits], warning: warningOf(checks.doubtful) };
}

function warningOf([first, ...rest]: readonly number[]): string | undefined {
  const more = rest.length > 0 ? ` and ${rest.length} more` : '';
  return first === undefined
    ? undefined
    : `The test may fail after this rename: the check on line ${first + 1}${more} cannot follow it.`;
}

function renameableAt(document: MirDocument, position: Position): Named | Refusal {
  if (document.outline.surroundings.assembly) return { refusal: 'Nothing can be renamed in assembly.' };
  const cursor = cursorAt(document, position);
  const named = cursor && physicalAt(cursor) ? undefined : namesAt(document, position).at(-1);
  if (!named || !SPELLINGS[named.mention.kind]) {
    return { refusal: 'Only virtual registers, blocks, functions and the names of the IR can be renamed.' };
  }
  const { kind, text } = named.mention;
  if (kind === 'global' && text.startsWith('llvm.')) return { refusal: 'An intrinsic cannot be renamed.' };
  if ((kind === 'ir' || kind === 'global') && /^\d+$/.test(text)) {
    return { refusal: 'The IR numbers its unnamed values in order, so one of them cannot be renamed alone.' };
  }
  if (kind === 'ir' && !mentionsOf(document, named).some(({ isDefinition }) => isDefinition)) {
    return { refusal: `The function's IR does not define '${text}'.` };
  }
  return named;
}

/** llc takes only numbered registers in the header, so the class moves from its row there into the body. */
function nameRegister(
  document: MirDocument,
  named: Named,
  mentions: readonly Mention[],
  name: string,
): TextEdit[] | Refusal {
  const placed = named.placed!;
  const { fn } = document.contextOf(placed);
  if (asMir(fn).reader.dialect.percentRegisters && document.isa.register(name))
    return { refusal: `%${name} is a physical register.` };
  const needsNumber = (line: number): Refusal => ({
    refusal: `Line ${line + 1} of the header refers to this register, and llc takes only a number there.`,
  });
  const inHeader = mentions.find(({ place }) => place === 'header');
  if (inHeader) return needsNumber(inHeader.line);
  const inBody = mentions.filter(({ place }) => place === 'body');
  const edits = inBody.map(({ line, bare }) => replaceSpan(line, bare, name));
  const declared = mentions.find(({ place }) => place === 'value');
  if (!declared) return edits;

  const row = declarationOf(asMir(fn), 'virtual', named.mention.text);
  const span = /-\s*\{[^{}]*\}/.exec(document.source.lines[declared.line]!);
  const holdsMore = scalarAt(row, 'preferred-register')?.value || itemsAt(row, 'flags').length > 0;
  if (!span || holdsMore || inBody.length === 0) return needsNumber(declared.line);
  edits.push(deleteStatement(document.source, declared.line, { start: span.index, end: span.index + span[0].length }));

  const operands = inBody.flatMap(({ line, start }) => {
    const { operand, instruction } = cursorAt(document, { line, character: start }) ?? {};
    return operand?.kind === 'virtual'
      ? [{ line, operand, classColumn: instruction!.operation.spanOf(operand.valueSpan).end }]
      : [];
  });
  const className = scalarAt(row, 'class')?.value;
  if (!className || operands.some(({ operand }) => operand.registerClass)) return edits;
  const first = operands.find(({ operand }) => operand.isDef) ?? operands[0];
  return first ? [...edits, insertAt(first.line, first.classColumn, `:${className}`)] : needsNumber(declared.line);
}
