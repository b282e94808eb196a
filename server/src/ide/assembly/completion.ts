// Mnemonics and macros at the start of a statement; after it, what the instruction takes.
import { Assembler } from '../../frontend/asm/assembler.ts';
import { syntaxesOf } from '../../frontend/asm/asm-syntax.ts';
import { AsmFunction } from '../../frontend/asm/build.ts';
import type { ExpandedFile } from '../../frontend/asm/expander.ts';
import { subtargetsOf } from '../../mir/subtargets.ts';
import type { AsmForm } from '../../target/asm-table.ts';
import type { Opcode } from '../../target/opcode.ts';
import type { Target } from '../../target/target.ts';
import { counterName, decodeWait, type Counter } from '../../target/waitcnt.ts';
import type { Position } from '../../text/source.ts';
import type { MirDocument } from '../../workspace/document.ts';
import { firstFew, suggestAll, type Suggestion, type Suggestions } from '../completion/suggestion.ts';
import { assemblyOf } from '../cursor.ts';

const MOST_MNEMONICS = 100;
const DIRECTIVES = '.set .macro .endm .rept .irp .endr .if .ifdef .elseif .else .endif .include .p2align'.split(' ');

export function completeInAssembly(document: MirDocument, { line, character }: Position): Suggestions | undefined {
  const file = assemblyOf(document)!;
  const text = document.source.list.at(line)!;
  const before = text.slice(Math.max(0, character - 500), character);
  if (/;|\/\/|\/\*(?!.*\*\/)|^\s*#|"/.test(before)) return undefined;
  const typed = /[\w.$]*$/.exec(before)![0];
  const column = Math.min(character, text.length);
  const span = { start: column - typed.length, end: column + /^[\w.$]*/.exec(text.slice(column))![0].length };
  const head = before.slice(0, before.length - typed.length).replace(/^\s*(?:[\w.$]+:\s*)*/, '');
  const assembler = assemblerAt(document, line);
  if (head === '') {
    // A colon has just ended a label.
    if (before.endsWith(':')) return undefined;
    const macros = Array.from(file.macros.values(), ({ name, parameters }): Suggestion => {
      return { label: name, kind: 'snippet', detail: parameters.map((each) => each.name).join(', ') };
    });
    const items = typed.startsWith('.')
      ? suggestAll('keyword', DIRECTIVES)
      : mnemonicsFor(typed.toLowerCase(), assembler);
    return { span, items: [...macros, ...items], isIncomplete: true };
  }
  const mnemonic = /^[\w.$]*/.exec(head)![0].toLowerCase();
  const opcode = assembler.opcodeOf(mnemonic);
  if (opcode?.operands.some(({ type }) => type === 'pc-relative')) return { span, items: labelsOf(file) };
  const words =
    opcode && !/[:[(]\s*$/.test(head)
      ? [...countersOf(opcode, assembler.target), ...modifiersOf(mnemonic, assembler)]
      : [];
  return { span, items: [...words, ...symbolsOf(file)] };
}

function assemblerAt(document: MirDocument, line: number): Assembler {
  const { functions, surroundings } = document.outline;
  const placed = functions.find(({ end }) => line < end) ?? functions.at(-1);
  const fn = placed && document.contextOf(placed).fn;
  if (fn instanceof AsmFunction) return fn.asmOrigin.assembler;
  return Assembler.get(document.release.asmTable, subtargetsOf(surroundings, undefined)[0]!.target);
}

/** Those that the GPU has: first the ones that start with what is typed. */
function mnemonicsFor(typed: string, { table, target }: Assembler): Suggestion[] {
  const all = table.mnemonics().filter((name) => name.includes(typed) && !name.includes('::'));
  const ranked = [...all.filter((name) => name.startsWith(typed)), ...all.filter((name) => !name.startsWith(typed))];
  return firstFew(ranked, MOST_MNEMONICS, (name) => table.formsOf(name, target).length > 0).map((label) => ({
    label,
    kind: 'opcode',
    documentation: table.formsOf(label, target).slice(0, 4).map(spell).join('\n'),
  }));
}

/** "ds_read_b32 vdst, addr [offset:] [gds]" */
function spell({ mnemonic, suffix, syntax, opcode }: AsmForm): string {
  const words = syntax.map((word) => {
    if (word.kind === 'literal') return word.text;
    const name = word.keyword ?? opcode.operands[word.positions[0]!]?.name ?? '';
    return word.keyword || word.isOptional ? `[${name}]` : name;
  });
  return [mnemonic + suffix, ...words].join(' ').replaceAll(' ,', ',');
}

function countersOf(opcode: Opcode, target: Target): Suggestion[] {
  const counters = opcode.name === 'S_WAITCNT' ? (Object.keys(decodeWait(target, opcode, 0)) as Counter[]) : [];
  return counters.map((counter) => {
    const label = counterName(target, counter);
    return { label, kind: 'keyword', template: [`${label}(`, { number: 1, text: '0' }, ')'] };
  });
}

function modifiersOf(mnemonic: string, { table, target }: Assembler): Suggestion[] {
  const forms = table.formsOf(mnemonic.replace(/(?:_e32|_e64|_sdwa|_dpp)+$/, ''), target);
  const keywords = forms
    .flatMap((form) => syntaxesOf(form, table, target))
    .flatMap((each) => [...each.keywords.keys()]);
  return suggestAll('keyword', new Set(keywords));
}

function labelsOf({ labels }: ExpandedFile): Suggestion[] {
  const names = [...labels.keys()].filter((name) => !name.startsWith('.Ltmp'));
  return suggestAll(
    'block',
    names.flatMap((name) => (/^\d+$/.test(name) ? [`${name}b`, `${name}f`] : name)),
  );
}

function symbolsOf({ symbols }: ExpandedFile): Suggestion[] {
  return [...symbols.assignments].flatMap(([label, all]): Suggestion[] => {
    const { place, value } = all.at(-1)!;
    return place ? [{ label, kind: 'name', detail: all.length === 1 ? String(value ?? '') : undefined }] : [];
  });
}
