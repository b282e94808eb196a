// LLVM compiles each opcode's AsmString into the printer's code. It is recovered by printing an instruction with every
// modifier set, then changing one operand at a time and noting which word changes.

/** A word keeps its brackets, and a run of calls such as `vmcnt(0) lgkmcnt(0)` is one word. */
const WORD = /\/\*.*?\*\/|\{.*?\}|(?:[^\s,[\]()]|(?<=[\w:])\[[^\]]*\]|\([^)]*\)(?: (?:\| )?(?=\w+\())?)+|[[\],]/g;
/** The values that print something, where that is not 1. The modifiers are neg, abs and op_sel. */
const SHOWING_VALUES = { en: 15, compr: 0, format: 0 };
const ALL_SOURCE_MODIFIERS = 7;
/** Its default differs between opcodes, so one source has it and the others do not. */
const OP_SEL_HI = 8;

const isSourceModifier = (name) => name.endsWith('_modifiers');

/** The input line for dump.cpp. */
export function requestFor(opcode, operandNames) {
  const values = operandNames.map((name) =>
    isSourceModifier(name)
      ? ALL_SOURCE_MODIFIERS | (name === 'src1_modifiers' ? OP_SEL_HI : 0)
      : (SHOWING_VALUES[name] ?? 1),
  );
  return `${opcode} ${values.join(' ')}\n`;
}

/**
 * The words of the instruction, from its text and the text with each operand changed. An operand is `$NAME`, then
 * `=KEYWORD` if it has one, then `?` if it may be left out. Operands that share a word are joined by `+`.
 */
export function recoverAsmString(text, variations, operandNames) {
  const words = text.match(WORD).map((word) => ({ word, owners: [], isOptional: false, before: [] }));
  const end = { before: [] };
  variations.forEach((variation, position) => {
    const name = operandNames[position] || String(position);
    if (variation === text || isSourceModifier(name) || name === 'en') return;
    const others = variation.match(WORD);
    const differs = ({ word }, at) => word !== others[at];
    if (others.length > words.length) {
      // `compr` also changes the sources ahead of it.
      const at = others.includes(name) ? others.indexOf(name) : words.findIndex(differs);
      (words[at] ?? end).before.push({ word: others.at(at), owners: [name], isOptional: true });
    } else if (others.length < words.length) {
      Object.assign(words.find(differs), { owners: [name], isOptional: true });
    } else if (name !== 'compr') {
      for (const { owners } of words.filter(differs)) owners.push(name);
    }
  });
  return [...words.flatMap((each) => [...each.before, each]), ...end.before].map((each) => spell(each, operandNames));
}

function spell({ word, owners, isOptional }, operandNames) {
  // The printer refuses every control but this one for 64-bit DPP.
  if (word.startsWith('/* DP ALU')) return '$dpp_ctrl=row_newbcast:';
  const key = /^(\w+):/.exec(word)?.[1];
  // op_sel and the like are printed from the sources' modifiers, whatever their own operand holds.
  if (owners.length === 0 && key) return operandNames.includes(key) ? `$${key}=${key}:?` : `$=${key}:?`;
  if (owners.length === 0) return word.replace(/^(vcc)(?:_lo)?\|?$/, '$1');
  const keyword = key ? `=${key}:` : isOptional && /^[a-z]\w*$/.test(word) ? `=${word}` : '';
  return `$${owners.join('+')}${keyword}${isOptional ? '?' : ''}`;
}
