// The file of mnemonics, aliases and asm strings.
import { recoverAsmString, requestFor } from './asm-strings.mjs';
import { verdictsOn } from './assembler.mjs';
import { groupBy, nameEdit, TableWriter } from './writer.mjs';

const ENCODING_SUFFIX = /(?:_e32|_e64|_sdwa)?(?:_dpp)?$/;

export function packAssembly(llvm, dump, names, trials, supports) {
  const { opcodes, gpus } = dump;
  const table = new TableWriter();
  const pseudos = pseudosByReal(dump);
  const asmStrings = recoverAsmStrings(llvm, opcodes, names, trials, supports);
  const isWrittenOn = decideEncodings(opcodes, trials, pseudos);
  for (const [real, [spelling, ...words]] of asmStrings) {
    const { name } = opcodes[real];
    const edits = pseudos.get(real)?.map((pseudo) => nameEdit(name, pseudo));
    const suffix = ENCODING_SUFFIX.exec(spelling)[0];
    // A dual instruction's second name is in its mnemonic.
    const syntax = table.share(
      'syntax',
      words.filter((_, at) => words[at - 1] !== '::'),
    );
    const spellingKey = table.share('spelling', [mnemonicOf([spelling, ...words]), suffix]);
    const writers = table.shareNumbers([...gpus.keys()].filter((gpu) => isWrittenOn(gpus[gpu], real)));
    table.add('op', name, spellingKey, syntax, writers, ...(edits ?? []));
  }
  for (const [mnemonic, reals] of groupBy(asmStrings.keys(), (real) => mnemonicOf(asmStrings.get(real)))) {
    const list = reals.map((real) => opcodes[real].name);
    table.add('mnemonic', mnemonic, ...list.map((name, at) => nameEdit(list[at - 1] ?? '', name)));
  }

  const aliases = findAliases(llvm, opcodes, trials, pseudos, asmStrings);
  gpus.forEach(({ name }, id) => table.add('gpu', name, id));
  for (const [alias, targets] of aliases) table.add('alias', alias, ...table.byGpu(gpus, (gpu) => targets.get(gpu)));
  return table.text('amdgpu-mir-assembly 1', llvm.version);
}

/**
 * Whether a GPU's assembler can make a real opcode, given the features. Where made-up operands decide nothing, the
 * instruction tables let a GPU have another generation's encoding, which would make a mnemonic ambiguous.
 */
function decideEncodings(opcodes, trials, pseudos) {
  const families = opcodes.map(({ name }) => /.*_(gfx\w+?|[csv]i)(?:_|$)/.exec(name)?.[1]);
  const byGpu = new Map();
  for (const { gpus, tried, byWaveSize } of trials) {
    const results = byWaveSize.flat().filter((verdict) => verdict >= 0);
    // Such as a form that only the disassembler makes.
    const duplicates = tried.filter(
      (real, at) =>
        !pseudos.has(real) &&
        byWaveSize.some((verdicts) => verdicts[at] >= 0) &&
        byWaveSize.every((verdicts) => verdicts[at] !== real),
    );
    const facts = { own: new Set(results.map((real) => families[real])), duplicates: new Set(duplicates) };
    for (const gpu of gpus) byGpu.set(gpu, facts);
  }
  return (gpu, real) => {
    const { own, duplicates } = byGpu.get(gpu) ?? {};
    if (!own || opcodes[real].image || !families[real]) return true;
    return own.has(families[real]) && !duplicates.has(real);
  };
}

/** Without `_e32` and the like. A dual instruction's is `X::Y`. */
function mnemonicOf([spelling, ...words]) {
  const second = words.indexOf('::') + 1;
  return spelling.replace(ENCODING_SUFFIX, '') + (second ? `::${words[second]}` : '');
}

/** The shortest name first: the others are its variants, such as `_term` or `_exact`. */
function pseudosByReal({ opcodes, gpus }) {
  const pseudos = new Map();
  for (const { encodings } of gpus)
    encodings.forEach((real, pseudo) => {
      if (real >= 0 && real !== pseudo) pseudos.set(real, (pseudos.get(real) ?? new Set()).add(opcodes[pseudo].name));
    });
  return new Map([...pseudos].map(([real, names]) => [real, [...names].sort((a, b) => a.length - b.length)]));
}

/** Each real opcode is printed for the first GPU that has it. */
function recoverAsmStrings(llvm, opcodes, names, trials, supports) {
  const asmStrings = new Map();
  const operandNames = (real) => opcodes[real].operands.map(({ name }) => names.operandName(name, opcodes[real].name));
  for (const { gpus, features, tried } of trials) {
    const reals = tried.filter((real) => !asmStrings.has(real) && supports(gpus[0], real));
    const input = reals.map((real) => requestFor(real, operandNames(real))).join('');
    const lines = reals.length > 0 ? llvm.dump(['variations', gpus[0].name, features], input) : [];
    let next = 0;
    for (const real of reals) {
      const [text, ...variations] = lines.slice(next, (next += 1 + opcodes[real].operands.length));
      if (text.trim()) asmStrings.set(real, recoverAsmString(text, variations, operandNames(real)));
    }
  }
  return asmStrings;
}

/**
 * Aliases too are compiled into code. Each instruction is assembled under the names that it has on other GPUs and in
 * MIR; a name that gives the same opcode is an alias. The result maps an alias and a GPU to the mnemonic.
 */
function findAliases(llvm, opcodes, trials, pseudos, asmStrings) {
  const stemOf = (name) => name.replace(/_[a-z].*|_V\d+_V\d+.*|_(?:OFFSET|OFFEN|IDXEN|BOTHEN|ADDR64|IMM|SGPR).*/, '');
  const operationOf = (real) => (opcodes[real].image ? opcodes[real].name : pseudos.get(real)?.[0]);
  const candidates = new Map();
  for (const [stem, reals] of groupBy(asmStrings.keys(), (real) => stemOf(operationOf(real) ?? '').toLowerCase())) {
    const spellings = new Set([stem, ...reals.map((real) => mnemonicOf(asmStrings.get(real)))]);
    if (stem) for (const real of reals) candidates.set(real, spellings);
  }

  const aliases = new Map();
  for (const { gpus, features, lines, byWaveSize } of trials) {
    const attempts = new Map();
    byWaveSize[0].forEach((real, at) => {
      for (const alias of candidates.get(real) ?? []) {
        const mnemonic = mnemonicOf(asmStrings.get(real));
        const key = `${alias} ${mnemonic}`;
        if (alias === mnemonic || attempts.has(key)) continue;
        attempts.set(key, { alias, mnemonic, real, line: lines[at].replace(mnemonic, alias) });
      }
    });
    const list = [...attempts.values()];
    const verdicts = verdictsOn(
      llvm,
      gpus[0].name,
      features,
      list.map(({ line }) => line),
    );
    for (const { alias, mnemonic } of list.filter(({ real }, at) => verdicts[at] === real)) {
      if (!aliases.has(alias)) aliases.set(alias, new Map());
      for (const gpu of gpus) aliases.get(alias).set(gpu, mnemonic);
    }
  }
  return aliases;
}
