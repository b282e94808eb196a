import { DIGITS, IDENTIFIER, type Scanner } from './scanner.ts';
import { operandWord, RegisterFlag, type OperandWord, type RegisterSuffixes } from '../../mir/operand.ts';
import type { RegisterSyntax } from './tree.ts';

export const REGISTER_FLAGS: ReadonlyMap<string, number> = new Map([
  ['implicit', RegisterFlag.implicit],
  ['implicit-def', RegisterFlag.implicit | RegisterFlag.def],
  ['def', RegisterFlag.def],
  ['internal', RegisterFlag.internal],
  ['dead', RegisterFlag.dead],
  ['killed', RegisterFlag.killed],
  ['undef', RegisterFlag.undef],
  ['early-clobber', RegisterFlag.earlyClobber],
  ['debug-use', RegisterFlag.debugUse],
  ['renamable', RegisterFlag.renamable],
]);

export const REGISTER_NAME = /[\w$-]+/y;
export const VIRTUAL_NAME = /\d+|[\w$-]+/y;
const FLAG = new RegExp(`(?:${[...REGISTER_FLAGS.keys()].join('|')})(?![\\w.$-])`, 'y');
const NO_REGISTER = /_(?![\w.$-])/y;
const NOT_A_REGISTER = /%(?:bb|stack|fixed-stack|const|jump-table|subreg|ir|ir-block)\./y;
const TYPE = /[a-z]{1,2}\d+\b|<\s*(?:vscale\s+x\s+)?\d+\s*x\s*[a-z]{1,2}\d+\s*>/y;

/** Takes a register with its flags and suffixes, or nothing if another kind of operand is next. */
export function parseRegister(scanner: Scanner, isResult: boolean): RegisterSyntax | undefined {
  const start = scanner.start();
  const flags = parseFlags(scanner, isResult ? RegisterFlag.def : 0);
  const next = scanner.peek();
  const nameFrom = scanner.position;
  let name: string;
  if (next === '$' || (next === '%' && !namesAnObject(scanner))) {
    scanner.moveTo(nameFrom + 1);
    name = scanner.adjacent(next === '$' ? REGISTER_NAME : VIRTUAL_NAME) ?? scanner.expected('a register name');
  } else if (next === '_' && scanner.adjacent(NO_REGISTER)) name = 'noreg';
  else return nameFrom === start ? undefined : scanner.expected('a register');

  const nameTo = scanner.position;
  const suffixes = parseSuffixes(scanner);
  const sigil = next === '%' ? '%' : '$';
  return { kind: 'register', from: start, to: scanner.lastEnd, flags, name, sigil, nameFrom, nameTo, suffixes };
}

export function parseType(scanner: Scanner): OperandWord {
  return operandWord(scanner.expectWord(TYPE, 'a type such as s32, p1 or <2 x s16>'));
}

export function namesAnObject(scanner: Scanner): boolean {
  NOT_A_REGISTER.lastIndex = scanner.position;
  return NOT_A_REGISTER.test(scanner.text);
}

function parseFlags(scanner: Scanner, initial: number): number {
  let flags = initial;
  for (let next = scanner.peek(); next >= 'd' && next <= 'u'; next = scanner.peek()) {
    const word = scanner.adjacent(FLAG);
    if (word === undefined) break;
    const added = flags | REGISTER_FLAGS.get(word)!;
    if (added === flags) {
      const span = { start: scanner.position - word.length, end: scanner.start() };
      scanner.fail(`This operand is '${word}' already`, span, '', 'invalid-register-flag');
    }
    flags = added;
  }
  return flags;
}

function parseSuffixes(scanner: Scanner): RegisterSuffixes | undefined {
  const next = scanner.peek();
  if (next !== '.' && next !== '(' && (next !== ':' || scanner.sees('::'))) return undefined;
  const subregister = scanner.eat('.') ? operandWord(scanner.expectWord(IDENTIFIER, 'a subregister index')) : undefined;
  const hasClass = !scanner.sees('::') && scanner.eat(':');
  const registerClass = hasClass ? operandWord(scanner.expectWord(IDENTIFIER, 'a register class or bank')) : undefined;
  let type: OperandWord | undefined;
  let tiedDef: number | undefined;
  if (scanner.eat('(')) {
    if (scanner.eat('tied-def')) tiedDef = Number(scanner.expectWord(DIGITS, 'an operand number').text);
    else type = parseType(scanner);
    scanner.expect(')');
  }
  return { subregister, registerClass, type, tiedDef };
}
