// Writes the rule reference: `npm run docs`.
import { mkdirSync, writeFileSync } from 'node:fs';
import { releases } from '../tables/shipped.ts';
import { rulePages } from './rule-pages.ts';

mkdirSync('docs/rules', { recursive: true });
for (const [path, text] of rulePages(releases)) writeFileSync(path, text);
