import type { Suggestion, Template } from './suggestion.ts';

const functionTemplate = (number: number): Template => {
  const name = { number, text: 'example' };
  return [
    '---\n# CHECK-LABEL: name: ',
    name,
    '\nname: ',
    name,
    '\nbody: |\n  bb.0:\n    ',
    { number: 0, text: '' },
    '\n    S_ENDPGM 0\n...\n',
  ];
};

export const SNIPPETS: readonly Suggestion[] = [
  {
    label: 'test',
    kind: 'snippet',
    detail: 'A lit test: a RUN line and a function',
    template: [
      '# RUN: llc -mtriple=amdgcn -mcpu=',
      { number: 1, text: 'gfx942' },
      ' -run-pass=',
      { number: 2, text: 'post-RA-hazard-rec' },
      ' -verify-machineinstrs %s -o - | FileCheck %s\n\n',
      ...functionTemplate(3),
    ],
  },
  { label: 'function', kind: 'snippet', detail: 'A machine function', template: functionTemplate(1) },
];
