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
    // Such as a form that only the disassembler makes. VOPD3 is chosen only for operands that VOPD cannot take.
    const duplicates = tried.filter(
      (real, at) =>
        !pseudos.has(real) &&
        !opcodes[real].name.includes('_e96') &&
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
 * Aliases too are compiled into code. Each GPU is handed its instructions under other names, and the instructions that
 * only other GPUs have; a line that comes back under another mnemonic shows an alias. The result maps an alias and a
 * GPU to the mnemonic.
 */
function findAliases(llvm, opcodes, trials, pseudos, asmStrings) {
  const mnemonics = new Map([...asmStrings].map(([real, words]) => [real, mnemonicOf(words)]));
  const otherNames = otherNamesOf(opcodes, pseudos, mnemonics);
  const examplesOf = ({ lines, byWaveSize: [verdicts] }) =>
    new Map(
      verdicts.flatMap((real, at) =>
        otherNames.has(real) && lines[at].includes(mnemonics.get(real))
          ? [[mnemonics.get(real), { real, line: lines[at] }]]
          : [],
      ),
    );
  const examples = trials.map(examplesOf);

  const aliases = new Map();
  trials.forEach(({ gpus, features }, at) => {
    const own = examples[at];
    const attempts = new Map();
    for (const [mnemonic, { real, line }] of own)
      for (const alias of otherNames.get(real)) attempts.set(line.replace(mnemonic, alias), alias);
    for (const [mnemonic, { line }] of examples.flatMap((each) => [...each]))
      if (!own.has(mnemonic)) attempts.set(line, mnemonic);
    const verdicts = verdictsOn(llvm, gpus[0].name, features, [...attempts.keys()]);
    [...attempts.values()].forEach((alias, line) => {
      const mnemonic = mnemonics.get(verdicts[line]);
      if (!mnemonic || mnemonic === alias) return;
      if (!aliases.has(alias)) aliases.set(alias, new Map());
      for (const gpu of gpus) aliases.get(alias).set(gpu, mnemonic);
    });
  });
  return aliases;
}

/** What each real opcode's operation is called in MIR and on any GPU, with and without its type. */
function otherNamesOf(opcodes, pseudos, mnemonics) {
  const stemOf = (name) => name.replace(/_[a-z].*|_V\d+_V\d+.*|_(?:OFFSET|OFFEN|IDXEN|BOTHEN|ADDR64|IMM|SGPR).*/, '');
  const operationOf = (real) => (opcodes[real].image ? opcodes[real].name : pseudos.get(real)?.[0]);
  const names = new Map();
  for (const [stem, reals] of groupBy(mnemonics.keys(), (real) => stemOf(operationOf(real) ?? '').toLowerCase())) {
    const spellings = [stem, ...reals.map((real) => mnemonics.get(real))];
    const all = new Set([...spellings, ...spellings.map((name) => name.replace(/_[bfiu]\d+$/, ''))]);
    if (stem) for (const real of reals) names.set(real, all);
  }
  return names;
}
