// Just enough reading of .mir text to compare two outputs of llc's printer.
import { readdirSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';

export const GROUP_OF_PASS = {
  'post-RA-hazard-rec': 'hazard',
  'amdgpu-wait-sgpr-hazards': 'sgpr-wait',
  'si-insert-waitcnts': 'waitcnt',
};

export const firstLine = (text) => text.trim().split('\n')[0];

/** The lines, counted from 1, that end in `<-- here`. */
export const markedLines = (text) =>
  text.split('\n').flatMap((line, index) => (/<-- here\s*$/.test(line) ? [index + 1] : []));

/** llc and amdgpu-mir both take these. */
export const targetFlags = ({ mcpu, mattr }) => [
  ...(mcpu ? [`--mcpu=${mcpu}`] : []),
  ...(mattr ? [`--mattr=${mattr}`] : []),
];

export function dropEveryThird(pattern, text) {
  let seen = 0;
  return text.replace(pattern, (line) => (seen++ % 3 === 1 ? '' : line));
}

export const mirFiles = (paths, pattern = /\.mir$/) =>
  paths.flatMap((path) =>
    statSync(path).isDirectory()
      ? readdirSync(path, { recursive: true })
          .filter((name) => pattern.test(name))
          .sort()
          .map((name) => resolve(join(path, name)))
      : [resolve(path)],
  );

export const runLines = (text) =>
  [...text.matchAll(/^# ?RUN: .*\bllc .*/gm)]
    .filter(([line]) => !line.includes('r600'))
    .map(([line]) => ({
      triple: line.match(/-mtriple[= ](\S+)/)?.[1] ?? 'amdgcn',
      mcpu: line.match(/-mcpu[= ](\S+)/)?.[1],
      mattr: [...line.matchAll(/-mattr[= ]["']?([^\s"']+)/g)].map((match) => match[1]).join(','),
      pass: line.match(/-run-pass[= ](\S+)/)?.[1],
      options: line.match(/-amdgpu-expert-scheduling-mode\S*/g) ?? [],
    }));

export const runLine = ({ triple, mcpu, mattr, pass, options = [] }) =>
  `# RUN: llc -mtriple=${triple} -mcpu=${mcpu}${mattr ? ` -mattr=${mattr}` : ''} ${[...options, `-run-pass=${pass}`].join(' ')} %s -o -\n`;

/** With expert scheduling mode, llc's counter pass switches it on and off on every run. */
export const withoutSchedMode = (text) => text.replace(/^ +S_SETREG_IMM32_B32 [02], 2074,.*\n/gm, '');

/** llc 22 prints two things that it cannot read back: a stale scavengeFI, and $vcc_lo as a fixed implicit operand. */
export const makeReadable = (text) =>
  text
    .replace(/^ +scavengeFI:.*\n/gm, '')
    .replace(/^ .*\b(V_\w+_(e32|dpp|sdwa)|V_DIV_FMAS|V_DUAL|S_CBRANCH_VCC).*/gm, (line) =>
      line.replace(/(implicit(-def)?( dead| killed| undef| internal)*) \$vcc_lo/g, '$1 $$vcc'),
    );

/** Function name -> body lines, each run of S_NOPs folded into its total of wait states. */
export function bodies(printed) {
  const found = new Map();
  for (const document of printed.split(/^---$/m)) {
    const name = document.match(/^name: +(.*)$/m)?.[1];
    const body = document.split(/^body: +\|$/m)[1];
    if (!name || !body) continue;
    const lines = [];
    for (const line of body.split('\n').map((each) => each.trim())) {
      if (!line || line === '...') continue;
      const nop = line.match(/^S_NOP (\d+)/);
      const earlier = nop && lines.at(-1)?.match(/^<(\d+) wait states>$/);
      if (earlier) lines.pop();
      lines.push(nop ? `<${Number(nop[1]) + 1 + Number(earlier?.[1] ?? 0)} wait states>` : line);
    }
    found.set(name, lines);
  }
  return found;
}
