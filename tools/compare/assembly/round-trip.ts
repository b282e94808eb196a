// For every opcode of some GPUs: what llvm-mc prints must parse to llvm-mc's own MCInst, and what we print of the
// resulting MIR instruction must assemble to the same bytes.
//   round-trip.ts [GPU[:MATTR]...]
// The texts are an example of each opcode, and the disassembly of its encoding with some bits flipped.
import { DEFAULT_SETTINGS } from '@amdgpu-mir/shared';
import { Assembler } from '../../../server/src/frontend/asm/assembler.ts';
import type { MCInst, MCValue } from '../../../server/src/frontend/asm/mc-inst.ts';
import { defaultOf } from '../../../server/src/frontend/asm/modifiers.ts';
import { printAssembly, printValues } from '../../../server/src/frontend/asm/print.ts';
import { counterpart } from '../../../server/src/frontend/asm/pseudo.ts';
import { AsmError } from '../../../server/src/frontend/asm/scanner.ts';
import type { AsmForm } from '../../../server/src/target/asm-table.ts';
import { Register, type RegisterClass } from '../../../server/src/target/register.ts';
import { Target } from '../../../server/src/target/target.ts';
import { isCounterWait } from '../../../server/src/target/waitcnt.ts';
import { MirDocument } from '../../../server/src/workspace/document.ts';
import { llvmMc } from '../../llvm.mjs';
import { seededRandom } from '../mutate/mutations.mjs';
import { isa, major, release, table } from './tables.ts';

const GPUS = ['gfx803', 'gfx950', 'gfx1030', 'gfx1100', 'gfx1250'];
const MUTANTS = Number(process.env.MUTANTS ?? 1);
const SHOWN = Number(process.env.SHOWN ?? 20);
const random = seededRandom(16);

interface Assembled {
  readonly text: string;
  readonly bytes: string;
  readonly opcode: string;
  readonly operands: readonly string[];
}

const flagsOf = ({ spec }: Target): string[] => ['-triple=amdgcn', `-mcpu=${spec.mcpu}`, `-mattr=${spec.mattr}`];

/** Undefined for a line that llvm-mc refuses. */
function assemble(target: Target, lines: readonly string[]): (Assembled | undefined)[] {
  const { stdout, stderr } = llvmMc([...flagsOf(target), '-show-encoding', '-show-inst'], `${lines.join('\n')}\n`);
  const refused = new Set(Array.from(stderr.matchAll(/^<stdin>:(\d+):\d+: error/gm), ([, line]) => Number(line) - 1));
  const results = stdout.matchAll(
    /^\t(\w.*?)\s*; encoding: \[(.*)\]\n(?:.*fixup.*\n)*.*<MCInst #\d+ (\w+)((?:.*\n +;)*.*)/gm,
  );
  return lines.map((_, at) => {
    if (refused.has(at)) return undefined;
    const [, text, bytes, opcode, rest] = results.next().value!;
    const operands = Array.from(rest!.matchAll(/<MCOperand \w+:([^>]*)>/g), ([, value]) =>
      value!.replace(/^lit(?:64)?\((.*)\)$/, (_, number) => String(BigInt(number))),
    );
    return { text: text!.replace('  ', ' '), bytes: bytes!, opcode: opcode!, operands };
  });
}

const membersOf = new Map<RegisterClass, Register[]>();

/** Vector registers where there is a choice, in different banks. `variant` tries what some opcodes insist on. */
function exampleOf(form: AsmForm, target: Target, variant: number): string {
  const { opcode } = form;
  const pseudo = table.pseudosOf(opcode, target)[0] ?? opcode;
  const { image } = opcode;
  let next = 0;
  const immediates: Record<string, number> = {
    en: 15,
    dpp_ctrl: variant % 2 ? 0x151 : 1,
    cpol: Number(pseudo.isAtomicRet),
    gds: Number(pseudo.isGWS || (pseudo.isDS && variant % 2 === 1)),
    offset: pseudo.name.endsWith('_ci') ? 0x1000 : 0,
    ...(image && {
      dmask:
        image.gather4 || image.msaa
          ? 1
          : (1 <<
              Math.min(
                4,
                image.dataDwords - Number(image.atomic && image.dataDwords % 2 === 1 && image.dataDwords > 1),
              )) -
            1,
      tfe: Number(image.dataDwords === 5 || (image.atomic && image.dataDwords === 3)),
      dim: variant % 8,
      a16: Number(image.a16 || variant >= 8),
      d16: Number(image.gather4 && image.dataDwords < 4),
    }),
  };
  const formats = /_f([468])_f([468])/
    .exec(opcode.name)
    ?.slice(1)
    .map((bits) => '8 6 4'.indexOf(bits)) ?? [0, 0];
  [immediates.cbsz, immediates.blgp] = [immediates.matrix_a_fmt, immediates.matrix_b_fmt] = formats as [number, number];
  const values = opcode.operands.map((info): MCValue => {
    const registerClass = target.classOf(info);
    if (info.name.endsWith('_modifiers')) return opcode.isPacked ? 8 : 0;
    if (isCounterWait(pseudo) && registerClass) return isa.special.null;
    if (!registerClass) return immediates[info.name] ?? defaultOf(info.name);
    if (!membersOf.has(registerClass)) {
      const all = registerClass.members();
      const family = ['vgpr', 'agpr', 'sgpr'].find((each) => all.some((member) => member.family === each));
      membersOf.set(
        registerClass,
        all.filter((member) => !family || member.family === family),
      );
    }
    const members = membersOf.get(registerClass)!;
    const register = members.find(({ index }) => index >= next) ?? members[0];
    if (register && register.file !== 'scalar')
      next =
        register.index + Math.ceil(register.bits / 32) + (opcode.isVOPD && variant > 0 ? Math.floor(random() * 4) : 0);
    return register;
  });
  return printValues(form, pseudo, values, target);
}

function mutantsOf(target: Target, examples: readonly Assembled[]): string[] {
  const encodings = examples
    .filter(({ bytes }) => !/[A-Z]/.test(bytes))
    .flatMap(({ bytes }) =>
      Array.from({ length: MUTANTS }, () => {
        const list = bytes.split(',').map(Number);
        for (let flips = 0; flips < 3; flips++)
          list[Math.floor(random() * list.length)]! ^= 1 << Math.floor(random() * 8);
        // A mutant may have come to need a literal.
        return `[${[...list, 0x34, 0x12, 0, 0].join()}]`;
      }),
    );
  const { stdout } = llvmMc([...flagsOf(target), '-disassemble'], encodings.join('\n'));
  return [...new Set(stdout.split('\n').map((line) => line.trim()))].filter((line) => /^[a-z][^/]*$/.test(line));
}

/** LLVM keeps these twice, or in a code of its own. */
const UNCOMPARED = /^(?:op_sel|op_sel_hi|neg_lo|neg_hi|fi|vdst_in)$/;

function differenceOf({ form: { opcode }, operands }: MCInst, theirs: Assembled): string | undefined {
  // These forms share an encoding, or their text. LLVM's assembler leaves an image atomic without glc a returning one.
  const stem = (name: string): string =>
    name.replace(/_w(?:32|64)(?=_gfx)|(?<=^DS_.*)_gfx9|_NORTN|_(?:t|fake)16/g, '').replace('_alt_gfx9', '_vi');
  if (stem(opcode.name) !== stem(theirs.opcode)) return `${opcode.name}, not ${theirs.opcode}`;
  for (const [position, { name, type, tiedTo }] of opcode.operands.entries()) {
    const [{ value }, other] = [
      operands[position]!,
      theirs.operands[counterpart(opcode, position, isa.opcode(theirs.opcode)!)],
    ];
    if (
      other === undefined ||
      tiedTo >= 0 ||
      (name === '' && other === '0') ||
      UNCOMPARED.test(name) ||
      typeof value === 'string'
    )
      continue;
    const bits = type.endsWith('64') ? 64 : /(?<!v2\w+)16$/.test(type) || name === 'simm16' ? 16 : 32;
    // The assembler notes the kind of a temporal hint in bits of its own.
    const hintBits = name === 'cpol' ? 0x7c0n : 0n;
    // It also repeats a source's `.h` as OP_SEL_0, where MIR has only the register, which is compared in its turn.
    const source = name.endsWith('_modifiers') ? operands[position + 1]?.value : undefined;
    const ignored = hintBits | (source instanceof Register && source.name.endsWith('_hi16') ? 4n : 0n);
    const plain = (register: string): string =>
      register.toLowerCase().replace(/(?<=^src_.*)_lo$|(?<=null)\d+|_(?:vi|ci|gfx\w+)$/, '');
    const isSame =
      value instanceof Register || value === undefined
        ? plain(value?.name ?? '') === plain(other)
        : /^-?\d+$/.test(other) && BigInt.asUintN(bits, (BigInt(value) ^ BigInt(other)) & ~ignored) === 0n;
    if (!isSame) return `${name || position} is ${String(value)}, not ${other}`;
  }
  return undefined;
}

/** What llvm-mc accepts must be no error of ours. */
function errorsOn({ name, spec }: Target, lines: readonly string[]): string[] {
  const settings = { ...DEFAULT_SETTINGS, mcpu: name, mattr: spec.mattr ?? '', only: ['verify', 'invalid-assembly'] };
  const found = new MirDocument(['s_nop 0', ...lines].join('\n'), [release], settings).diagnostics();
  return found
    .filter(({ severity, code }) => severity === 'error' || code === 'verify/internal-error')
    .map(({ range, code, message }) => `${lines[range.start.line - 1]}: ${code}: ${message}`);
}

function check(target: Target): number {
  const assembler = new Assembler(table, target);
  const forms = table
    .mnemonics()
    .flatMap((name) => table.formsOf(name, target).filter(({ mnemonic }) => mnemonic === name));
  const reached = new Map<string, Assembled>();
  for (let variant = 0; variant < 16; variant++) {
    const left = forms.filter(
      ({ opcode }) => !reached.has(opcode.name) && (variant < 2 || opcode.image || opcode.isVOPD),
    );
    const lines = [...new Set(left.map((form) => exampleOf(form, target, variant)))];
    if (variant > 1 && target.generation < 10) break;
    for (const each of assemble(target, lines)) if (each && !reached.has(each.opcode)) reached.set(each.opcode, each);
  }
  const examples = [...reached.values()];
  // The stand-in for LLVM 23 has no disassembler, and LLVM has none for gfx6 and gfx7.
  const mutants = major === 22 && target.generation >= 8 ? assemble(target, mutantsOf(target, examples)) : [];
  // The MCInst has to be that of the printed text, which may say less than the disassembly did.
  const printed = [
    ...examples,
    ...assemble(
      target,
      mutants.flatMap((each) => each?.text ?? []),
    ),
  ];

  const problems: string[] = [];
  const reprinted: [Assembled, string][] = [];
  for (const theirs of printed.filter((each) => each !== undefined)) {
    const inst = assembler.match(theirs.text);
    const problem = inst instanceof AsmError ? inst.message : differenceOf(inst, theirs);
    if (problem) problems.push(`${theirs.text}: ${problem}`);
    // MIR's DPP instructions have no `fi`.
    else if (!(inst instanceof AsmError) && !/ fi:1/.test(theirs.text))
      reprinted.push([theirs, printAssembly(assembler.raise(inst), table, target) ?? 'nothing']);
  }
  const changed = reprinted.filter(([theirs, ours]) => ours !== theirs.text);
  assemble(
    target,
    changed.map(([, text]) => text),
  ).forEach((ours, at) => {
    const [theirs, text] = changed[at]!;
    if (ours?.bytes !== theirs.bytes && ours?.text !== theirs.text)
      problems.push(`${theirs.text}: is printed as ${text}`);
  });

  problems.push(
    ...errorsOn(
      target,
      printed.flatMap((each) => each?.text ?? []),
    ),
  );

  const mnemonics = new Set(examples.map(({ opcode }) => table.formOf(isa.opcode(opcode)!)?.mnemonic));
  const missed = [...new Set(forms.map(({ mnemonic }) => mnemonic))].filter(
    (name) => !mnemonics.has(name) && !name.endsWith('_pad_s_nop'),
  );
  console.log(
    `${target.name} ${target.spec.mattr}: ${printed.length} lines, ${problems.length} wrong, ${changed.length} spelt otherwise; ` +
      `llvm-mc made ${reached.size} of ${forms.length} opcodes, and none of ${missed.length} mnemonics ${missed.slice(0, SHOWN).join(' ')}`,
  );
  const step = Math.ceil(problems.length / SHOWN);
  for (const problem of problems.filter((_, at) => at % step === 0)) console.log(`  ${problem}`);
  return problems.length;
}

const specs = process.argv.length > 2 ? process.argv.slice(2) : GPUS;
const wrong = specs
  .map((spec) => spec.split(':'))
  .map(([mcpu, mattr = '']) => check(Target.get(isa, { mcpu: mcpu!, mattr })!));
process.exitCode = Number(wrong.some((count) => count > 0));
