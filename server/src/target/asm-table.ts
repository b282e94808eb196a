import { getOrCreate } from '../support/get-or-create.ts';
import type { Opcode } from './opcode.ts';
import { editName, GpuValues, TableFile, type FileKind } from './table-file.ts';
import type { Target } from './target.ts';

const ASSEMBLY: FileKind = { name: 'amdgpu-mir-assembly', versions: [1] };

/** Punctuation (`,` `[` `]` `::`) or a fixed word such as `off` or `offen`. `vcc` is `vcc_lo` in wave32. */
export interface AsmLiteral {
  readonly kind: 'literal';
  readonly text: string;
}

export interface AsmOperand {
  readonly kind: 'operand';
  /** In the real opcode's operands. `attr0.x` has two; a modifier that lives only in `srcN_modifiers` has none. */
  readonly positions: readonly number[];
  /**
   * `offset:` ahead of a value, or a flag such as `clamp`. An operand with a grammar of its own (`omod`, `cpol`,
   * `dpp_ctrl`, `format`) has more spellings than this one.
   */
  readonly keyword: string | undefined;
  readonly isOptional: boolean;
}

/** How a real opcode is written. */
export interface AsmForm {
  readonly opcode: Opcode;
  /** `X::Y` for a dual instruction, whose second name follows the `::` in `syntax`. */
  readonly mnemonic: string;
  /** What LLVM prints behind the mnemonic, such as `_e32` or `_e64_dpp`; often empty. */
  readonly suffix: string;
  /** LLVM's AsmString after the mnemonic. Tied operands and `srcN_modifiers` have no word of their own. */
  readonly syntax: readonly (AsmLiteral | AsmOperand)[];
}

/** Mnemonics, aliases and asm strings, from `llvm-N.asm.txt`. */
export class AsmTable {
  private readonly file: TableFile;
  private readonly byGpu: GpuValues;
  private readonly realsOf: (mnemonic: string) => readonly string[] | undefined;
  private readonly forms = new WeakMap<Opcode, AsmForm | undefined>();
  private readonly pseudos = new WeakMap<Target, Map<Opcode, readonly Opcode[]>>();

  /** Throws if the text is not such a file. */
  constructor(text: string) {
    this.file = new TableFile(text, ASSEMBLY);
    this.byGpu = new GpuValues(this.file);
    this.realsOf = this.file.decoder('mnemonic', (row) => {
      let name = '';
      return row.rest().map((edit) => (name = editName(name, edit)!));
    });
  }

  /** Those of all GPUs, without aliases. */
  mnemonics(): string[] {
    return this.file.keys('mnemonic');
  }

  /** On any GPU, as a mnemonic or an alias. */
  isMnemonic(name: string): boolean {
    return (this.file.find('mnemonic', name) ?? this.file.find('alias', name)) !== undefined;
  }

  /** The forms that this GPU has under a mnemonic or an alias, given in lower case and without a suffix. */
  formsOf(mnemonic: string, target: Target): AsmForm[] {
    const alias = this.file.find('alias', mnemonic);
    const gpu = this.file.find('gpu', target.name)?.number();
    const aliased = alias && gpu !== undefined ? this.byGpu.pick(alias, gpu) : undefined;
    return [mnemonic, ...(aliased ? [aliased] : [])]
      .flatMap((each) => this.realsOf(each) ?? [])
      .filter((name) => gpu === undefined || this.byGpu.set(this.file.get('op', name).rest()[2]!).has(gpu))
      .flatMap((name) => target.isa.opcode(name) ?? [])
      .filter((opcode) => target.supports(opcode) && hasImageEncoding(target, opcode))
      .map((opcode) => this.formOf(opcode)!);
  }

  /** Undefined for a pseudo opcode: pass its `Target.encoding`. */
  formOf(real: Opcode): AsmForm | undefined {
    return getOrCreate(this.forms, real, () => this.decodeForm(real));
  }

  /**
   * The pseudo opcodes that this GPU encodes as `real`, the shortest name first. There are none where MIR itself has
   * real opcodes (images, VOPD) or lacks the form (DPP8). Match operands by name: the lists may differ.
   */
  pseudosOf(real: Opcode, target: Target): readonly Opcode[] {
    return getOrCreate(
      getOrCreate(this.pseudos, target, () => new Map<Opcode, readonly Opcode[]>()),
      real,
      () => {
        const [, , , ...edits] = this.file.find('op', real.name)?.rest() ?? [];
        return edits
          .flatMap((edit) => target.isa.opcode(editName(real.name, edit)!) ?? [])
          .filter((pseudo) => target.encoding(pseudo) === real);
      },
    );
  }

  private decodeForm(opcode: Opcode): AsmForm | undefined {
    const row = this.file.find('op', opcode.name);
    if (!row) return undefined;
    const spelling = this.file.get('spelling', row.text());
    const words = this.file.get('syntax', row.text()).rest();
    const syntax = words.map((word) => decodeWord(word, opcode));
    return { opcode, mnemonic: spelling.text(), suffix: spelling.text(), syntax };
  }
}

/** The generator tries one size of each image instruction, which does not tell the encodings apart. */
function hasImageEncoding(target: Target, { image }: Opcode): boolean {
  const { generation } = target;
  if (!image || generation >= 12) return !image || /^gfx1[2-9]/.test(image.encoding);
  const own =
    generation < 8 ? 'gfx6' : generation >= 10 ? `gfx${generation}` : target.has('gfx90a-insts') ? 'gfx90a' : 'gfx8';
  // gfx8 gave only the atomics a new encoding.
  return image.encoding.startsWith(own === 'gfx8' && !image.atomic ? 'gfx6' : own);
}

function decodeWord(word: string, opcode: Opcode): AsmLiteral | AsmOperand {
  const [, names, keyword, mark] = /^\$([\w+]*)(?:=([\w:]+))?(\?)?$/.exec(word) ?? [];
  if (names === undefined) return { kind: 'literal', text: word };
  const positionOf = (name: string): number => (/^\d/.test(name) ? Number(name) : opcode.operandIndex(name));
  return { kind: 'operand', positions: names ? names.split('+').map(positionOf) : [], keyword, isOptional: !!mark };
}
