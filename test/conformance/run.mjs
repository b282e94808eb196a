#!/usr/bin/env node
// Runs one suite against the built `amdgpu-mir`. See README.md.
import { casesFor } from './lib/cases.mjs';
import { productScript } from './lib/product.mjs';
import { finish } from './lib/tally.mjs';
import { agree } from './suites/agree.mjs';
import { assembly } from './suites/assembly.mjs';
import { beyond } from './suites/beyond.mjs';
import { clean } from './suites/clean.mjs';
import { fixes } from './suites/fixes.mjs';
import { lit } from './suites/lit.mjs';
import { marked } from './suites/marked.mjs';
import { plain } from './suites/plain.mjs';
import { schedules } from './suites/schedules.mjs';
import { spellings } from './suites/spellings.mjs';
import { syntax } from './suites/syntax.mjs';

const SUITES = { agree, assembly, beyond, clean, fixes, lit, marked, plain, schedules, spellings, syntax };

const [name, ...paths] = process.argv.slice(2);
if (!Object.hasOwn(SUITES, name) || paths.length === 0) {
  console.log(`usage: run.mjs ${Object.keys(SUITES).join('|')} FILE_OR_FOLDER...`);
  process.exit(2);
}
productScript();
SUITES[name](casesFor(name, paths));
finish(name);
