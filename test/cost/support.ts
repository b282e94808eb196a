import { readFileSync } from 'node:fs';
import { costOfDocument } from '../../server/src/workspace/cost.ts';
import { open } from '../support/analyse.ts';

export const readCase = (name: string) => readFileSync(new URL(`../cases/${name}`, import.meta.url), 'utf8');

/** A Triton dump names its GPU only in the file's name. */
export const openCase = (name: string, settings = {}) =>
  open(readCase(name), { defaultMcpu: /gfx\w+/.exec(name)?.[0] ?? '', ...settings });

export const costOfCase = (name: string, settings = {}) => costOfDocument(openCase(name, settings))[0]!;

export const costOf = (text: string, settings = {}) => costOfDocument(open(text, settings))[0]!;
