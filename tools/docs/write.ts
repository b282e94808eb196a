// Writes the rule reference: `npm run docs`.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { Isa } from '../../server/src/target/isa.ts';
import { rulePages } from './rule-pages.ts';

mkdirSync('docs/rules', { recursive: true });
const isa = new Isa(readFileSync('server/tables/llvm-22.txt', 'latin1'));
for (const [path, text] of rulePages(isa)) writeFileSync(path, text);
