import { SourceText } from '../../server/src/text/source.ts';
import { Baseline } from '../../server/src/workspace/baseline.ts';
import { mir, open } from '../support/analyse.ts';

export const file = (lines: string[], rest = {}) => mir(lines.join('\n'), rest);

/** The lines of the body after the first label, without indentation. */
export const bodyOf = (text: string) =>
  text
    .split(/\r?\n/)
    .map((line) => line.trim())
    .filter((line, index, lines) => index > lines.indexOf('bb.0:') && line !== '' && line !== '...');

export const lineOf = (text: string, needle: string) => text.split('\n').findIndex((line) => line.includes(needle));

export const compare = (before: string, after: string) => new Baseline(SourceText.of(before)).compare(open(after));

export const valu = (to: string, from = '0') => `${to} = V_MOV_B32_e32 ${from}, implicit $exec`;

export const exp = (target: number, source = '$vgpr0', done = '') =>
  `EXP${done} ${target}, ${source}, undef $vgpr9, undef $vgpr9, undef $vgpr9, 0, 0, 1, implicit $exec`;
export const done = (target: number, source?: string) => exp(target, source, '_DONE');

export const dsRead = (to: string, base: string, offset: number, pointer = '') =>
  `${to} = DS_READ_B32_gfx9 ${base}, ${offset}, 0, implicit $exec :: (load (s32)${pointer && ` from ${pointer}`}, addrspace 3)`;
export const dsWrite = (base: string, data: string, offset: number, pointer = '') =>
  `DS_WRITE_B32_gfx9 ${base}, ${data}, ${offset}, 0, implicit $exec :: (store (s32)${pointer && ` into ${pointer}`}, addrspace 3)`;
export const globalLoad = (to: string, base: string, offset: number, flags = '') =>
  `${to} = GLOBAL_LOAD_DWORD ${base}, ${offset}, 0, implicit $exec :: (${flags}load (s32), addrspace 1)`;
export const globalStore = (base: string, data: string, offset: number) =>
  `GLOBAL_STORE_DWORD ${base}, ${data}, ${offset}, 0, implicit $exec :: (store (s32), addrspace 1)`;
