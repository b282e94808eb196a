#!/usr/bin/env node
// Holds the built `amdgpu-mir` against llc and against marked cases. See README.md.
import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { bodies, mirFiles, runLines } from './lib/mir-text.mjs';
import { check, llc, product, productScript, targetFlags } from './lib/programs.mjs';
import { describe, finish, isError, isProblem, record, recordFault } from './lib/tally.mjs';
import { assembly } from './suites/assembly.mjs';
import { plain, schedules } from './suites/defaults.mjs';
import { lit } from './suites/lit.mjs';

const GROUP_OF_PASS = {
  'post-RA-hazard-rec': 'hazard',
  'amdgpu-wait-sgpr-hazards': 'sgpr-wait',
  'si-insert-waitcnts': 'waitcnt',
};
const GROUP_OF_FOLDER = { 'skip-blocks': 'flow', dominance: 'flow', exports: 'export', merging: 'merge' };
const { RULES = 'llvm-22' } = process.env;
const RELEASE_FLAG = `--llvm=${RULES.replace('llvm-', '')}`;
const RELEASE_FLAGS = [`--rules=${RULES}`, ...(RULES === 'llvm-22' ? [] : [RELEASE_FLAG])];

const read = (file) => readFileSync(file, 'utf8');
const firstLine = (text) => text.trim().split('\n')[0];
const llcComplaint = ({ stderr }) => stderr.match(/error: .*|Bad machine code: .*/)?.[0] ?? firstLine(stderr);
const fix = (file, flags) => product(['fix', '--stdout', '--stage=final', ...flags, file]);

/** llc also raises an LDS-direct load's waitvdst where that is safe; leaving it lower is as right. */
function sameInstruction(ours, theirs) {
  const parts = (line) => line?.match(/^(.*(?:PARAM_LOAD \d+, \d+,|DIRECT_LOAD) )(\d+)(.*)$/);
  const [a, b] = [parts(ours), parts(theirs)];
  return a && b ? a[1] === b[1] && a[3] === b[3] && Number(a[2]) <= Number(b[2]) : ours === theirs;
}

function firstDifference(ours, theirs) {
  const at = theirs.findIndex((line, index) => !sameInstruction(ours[index], line));
  if (at < 0) return ours.length === theirs.length ? undefined : 'extra lines at the end';
  return `llc has "${theirs[at].slice(0, 90)}", we have "${ours[at]?.slice(0, 90)}"`;
}

/** Function bodies after `pass`, less memory operands and the VGPR release that llc's counter pass adds on every run. */
function bodiesAfter(target, pass, text) {
  const printed = llc(target, pass, text);
  const release = /^( +S_NOP 0\n)? +S_SENDMSG 3,.*\n/gm;
  const plain = printed.stdout.replace(/ :: .*?( \{)?$/gm, '$1');
  return { printed, found: bodies(target.pass === 'si-insert-waitcnts' ? plain.replace(release, '') : plain) };
}

/** Every RUN line that names one of the passes that insert waits. */
function* passRuns(files) {
  for (const file of files) {
    const text = read(file);
    for (const target of runLines(text).filter(({ pass }) => pass in GROUP_OF_PASS)) {
      const where = [basename(file), target.mcpu, target.mattr].filter(Boolean).join(' ');
      const reference = bodiesAfter(target, target.pass, text);
      const flags = [`--only=${GROUP_OF_PASS[target.pass]}`, ...targetFlags(target)];
      if (reference.printed.status === 0) yield { file, text, target, where, flags, reference: reference.found };
      else console.log(`left out, llc refuses it: ${where}: ${llcComplaint(reference.printed)}`);
    }
  }
}

/** `fix` does what the pass does, function by function. Safe: it differs, but llc finds nothing left to do. */
function fixes(files) {
  for (const { file, target, where, flags, reference } of passRuns(files)) {
    const fixed = fix(file, [...RELEASE_FLAGS, ...flags]);
    const { printed, found: ours } = bodiesAfter(target, 'none', fixed.stdout);
    let again;
    for (const [name, theirs] of reference) {
      const difference = ours.has(name)
        ? firstDifference(ours.get(name), theirs)
        : `no usable output: ${firstLine(fixed.stderr + printed.stderr)}`;
      if (difference) again ??= bodiesAfter(target, target.pass, fixed.stdout).found;
      const nothingLeft = again?.has(name) && !firstDifference(ours.get(name), again.get(name));
      record(!difference ? 'right' : nothingLeft ? 'safe' : 'wrong', `${where} ${name}`, difference);
    }
  }
}

/** Where llc is wrong, `fix` does what the comment above the function says. */
function beyond(files) {
  const waitStates = (lines) =>
    lines.reduce((sum, line) => sum + Number(line.match(/^<(\d+) wait states>$/)?.[1] ?? 0), 0);
  for (const { file, text, target, where, flags, reference } of passRuns(files)) {
    const before = bodiesAfter(target, 'none', text).found;
    const ours = bodiesAfter(target, 'none', fix(file, flags).stdout).found;
    for (const [, answer, name] of text.matchAll(/^# Right answer: (.*)\n[^]*?^name: +(\S+)/gm)) {
      const same = (other) => String(ours.get(name)) === String(other.get(name));
      const wanted = answer.match(/^(\d+) more wait state/)?.[1];
      const right =
        ours.has(name) &&
        (answer === 'nothing.'
          ? same(before)
          : wanted
            ? waitStates(ours.get(name)) - waitStates(before.get(name)) === Number(wanted)
            : !same(before) && !same(reference));
      recordFault(`${where} ${name}`, !right && `wanted: ${answer}`);
    }
  }
}

function faultOfQuickFix(file, code) {
  const text = read(file);
  const fixed = fix(file, [`--only=${code}`]);
  if (fixed.stdout === text || fixed.stdout === '') return `no fix for ${code}`;
  const verdict = llc(runLines(text)[0], 'none', fixed.stdout, ['-verify-machineinstrs']);
  return verdict.status !== 0 && `llc refuses the fixed file: ${llcComplaint(verdict)}`;
}

/** Each line that ends in `<-- here` is reported; a file with no such line is clean. */
function marked(files) {
  const found = check(files, ['--stage=final']);
  for (const file of files) {
    const text = read(file);
    const folder = basename(dirname(file));
    const lines = text.split('\n').flatMap((line, index) => (/<-- here\s*$/.test(line) ? [index + 1] : []));
    const expected = text.match(/^# EXPECT: (\S+)/m)?.[1];
    const group = GROUP_OF_FOLDER[folder] ?? GROUP_OF_PASS[runLines(text)[0]?.pass];
    const relevant = found.get(file).filter((diagnostic) => {
      if (expected && lines.length > 0) return diagnostic.code.endsWith(`/${expected}`);
      if (folder === 'verifier') return isError(diagnostic);
      return (
        isError(diagnostic) ||
        (group ? diagnostic.code.startsWith(`${group}/`) : !/^(hazard|waitcnt|sgpr-wait)\//.test(diagnostic.code))
      );
    });
    const missed = lines.find((line) => !relevant.some((diagnostic) => diagnostic.line === line));
    const hintsCount = folder in GROUP_OF_FOLDER && !file.endsWith('.fixed.mir');
    const surplus = relevant.find(
      (diagnostic) => !lines.includes(diagnostic.line) && (hintsCount || isProblem(diagnostic)),
    );
    const hasTwin = expected && existsSync(file.replace(/\.mir$/, '.fixed.mir'));
    recordFault(
      basename(file),
      (missed && `nothing reported on line ${missed}`) ||
        (surplus && `surplus: ${describe(surplus)}`) ||
        (hasTwin && faultOfQuickFix(file, relevant[0].code)),
    );
  }
}

/** Compiler output has no errors or warnings. Safe: a hazard warning, which may be one that llc misses. */
function clean(files) {
  const found = check(files);
  for (const file of files) {
    const problems = found.get(file).filter(isProblem);
    const names = [...read(file).matchAll(/^name: +'?([^'\n]*)/gm)].map((match) => match[1]);
    for (const name of new Set([...names, ...problems.map((diagnostic) => diagnostic.function)])) {
      const own = problems.filter((diagnostic) => diagnostic.function === name);
      const bad = own.find((diagnostic) => isError(diagnostic) || !diagnostic.code.startsWith('hazard/'));
      if (own.length === 0) record('right');
      else record(bad ? 'wrong' : 'safe', `${basename(file)} ${name}`, describe(bad ?? own[0]));
    }
  }
}

/** We report an error exactly where llc refuses the file, on its first RUN line's GPU. */
function agree(files) {
  const byFlags = new Map();
  for (const file of files) {
    const target = runLines(read(file))[0];
    if (!target) continue;
    const key = JSON.stringify(targetFlags(target));
    byFlags.set(key, [...(byFlags.get(key) ?? []), { file, target }]);
  }
  for (const [flags, cases] of byFlags) {
    const found = check(
      cases.map(({ file }) => file),
      [RELEASE_FLAG, ...JSON.parse(flags)],
    );
    for (const { file, target } of cases) {
      const verdict = llc(target, 'none', read(file), ['-verify-machineinstrs']);
      const error = found.get(file).find(isError);
      recordFault(
        basename(file),
        verdict.status === 0 ? error && describe(error) : !error && `llc says: ${llcComplaint(verdict)}`,
      );
    }
  }
}

const [name, ...paths] = process.argv.slice(2);
const suite = { fixes, beyond, marked, clean, agree, plain, schedules, lit, assembly }[name];
if (!suite || paths.length === 0) {
  console.log('usage: run.mjs fixes|beyond|marked|clean|agree|plain|schedules|lit|assembly FILE_OR_FOLDER...');
  process.exit(2);
}
productScript();
suite(mirFiles(paths, name === 'plain' ? /\.(mir|log)$/ : undefined));
finish(name);
