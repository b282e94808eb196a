// Tables of format 1 have no `forms` section. Its facts are read off the opcode's name, as the release that wrote such
// tables did, so that they also hold for opcodes that only the user's LLVM has.
import type { OpcodeName } from './names.ts';
import type { BufferAddressing, BufferInfo, OpcodeForms } from './opcode-forms.ts';

const COMMUTED: readonly (readonly [RegExp, string])[] = [
  [/^(V_(?:SUBB?|LSH[LR]|ASHR))REV_/, '$1_'],
  [/^(V_(?:SUBB?|LSH[LR]|ASHR))_/, '$1REV_'],
  [/^(V_CMP[SX]*_N?)L([TE]_)/, '$1G$2'],
  [/^(V_CMP[SX]*_N?)G([TE]_)/, '$1L$2'],
];
const IMAGE_DATA = /^(IMAGE_\w+?_V)\d+(?=_V\d)/;
const WIDTH = /_DWORD(?:X([234]))?(?=_)/;

/** `exists` says whether the tables have an opcode. */
export function formsInFormat1(name: string, exists: (name: string) => name is OpcodeName): OpcodeForms {
  const known = (other: string): OpcodeName | undefined => (exists(other) ? other : undefined);
  const other = (candidate: string): OpcodeName | undefined => (candidate === name ? undefined : known(candidate));
  const commuted = COMMUTED.find(([pattern]) => pattern.test(name));
  const halves = /^V_DUAL_(\w+?)_X_(\w+?)(?:_e96)?_gfx\d+$/.exec(name)?.slice(1);
  return {
    commuted: commuted && other(name.replace(...commuted)),
    literalForm: other(name === 'S_MOVK_I32' ? 'S_MOV_B32' : name.replace(/^S_(CMP|ADD|MUL)K_/, 'S_$1_')),
    sopkIsZext: /^S_(?:CMPK_\w+_U32|GETREG_B32)/.test(name),
    otherAccumulator: other(
      name.includes('_vgprcd') ? name.replace('_vgprcd', '') : name.replace(/^(V_MFMA\w+)_e64$/, '$1_vgprcd_e64'),
    ),
    components: halves?.flatMap((half) => known(`V_${half}`) ?? []),
    d16: d16Of(name, known),
    masked: IMAGE_DATA.test(name) ? [1, 2, 3, 4, 5].map((count) => known(name.replace(IMAGE_DATA, `$1${count}`))) : [],
    buffer: bufferOf(name, known),
  };
}

function d16Of(name: string, known: (name: string) => OpcodeName | undefined): (OpcodeName | undefined)[] {
  if (!/^(?:DS|FLAT|GLOBAL|SCRATCH|T?BUFFER)_\w+_t16/.test(name)) return [];
  const low = name.replace('_t16', name.startsWith('DS_READ') ? '_D16' : '');
  const high = low.replace(/_D16|(?<=_(?:BYTE|SHORT|B8|B16))(?!_D16)/, '_D16_HI');
  return [low, high].map((half) => known(`${half}_gfx9`) ?? known(half));
}

function bufferOf(name: string, known: (name: string) => OpcodeName | undefined): BufferInfo | undefined {
  const addressing = /^T?BUFFER_.*(OFFSET|OFFEN|IDXEN|BOTHEN|ADDR64)/.exec(name)?.[1]!.toLowerCase();
  if (!addressing) return undefined;
  const width = WIDTH.exec(name);
  return {
    addressing: addressing as BufferAddressing,
    hasFormat: name.includes('FORMAT'),
    elements: width ? Number(width[1] ?? 1) : 0,
    widths: width ? ['', 'X2', 'X3', 'X4'].map((suffix) => known(name.replace(WIDTH, `_DWORD${suffix}`))) : [],
  };
}
