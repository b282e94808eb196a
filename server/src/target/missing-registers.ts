// The registers that MIR can name although a GPU has no encoding for them.
import type { Register } from './register.ts';
import type { Target } from './target.ts';

/** Completes "There is no ...". */
export function describeMissingRegister(
  { family, index, bits, shortName }: Register,
  target: Target,
): string | undefined {
  const { generation } = target;
  const end = index + Math.ceil(bits / 32);
  switch (family) {
    case 'vgpr':
      return end > 256 && !target.has('1024-addressable-vgprs') ? 'VGPR above v255' : undefined;
    case 'sgpr': {
      const count = generation >= 10 ? 106 : generation >= 8 ? 102 : 104;
      return end > count ? `SGPR above s${count - 1}` : undefined;
    }
    case 'agpr':
      return target.has('mai-insts') ? undefined : 'AGPR';
    case 'exec':
    case 'vcc':
      return undefined;
    case 'flat_scr':
      return generation === 6 || generation >= 10 ? 'flat_scratch operand' : undefined;
    case 'ttmp':
      return end > 12 && generation < 9 ? 'trap register above ttmp11' : undefined;
    default:
      if (family.startsWith('sgpr_null')) return generation < 10 ? 'null register' : undefined;
      return /^src_(?:shared|private)/.test(family) && generation < 9 ? shortName : undefined;
  }
}
