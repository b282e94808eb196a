// Lets llc finish a file without changing its order, for the comparisons of the cost model.
import { basename } from 'node:path';
import { DEFAULT_SETTINGS } from '@amdgpu-mir/shared';
import { MirDocument } from '../../server/src/workspace/document.ts';
import { llcOnMir, outputOf } from '../llvm.mjs';
import { releases } from '../tables/shipped.ts';

/** A dump of Triton's loses its trailer, and takes its GPU from the file's name. */
export function openForLlc(text: string, path: string): MirDocument {
  const defaultMcpu = /gfx\w+/.exec(basename(path))?.[0] ?? '';
  const mir = text.replace(/^---\n=+ SCHEDULING DAG[^]*/m, '');
  return new MirDocument(mir, releases, { ...DEFAULT_SETTINGS, llvm: '22', defaultMcpu });
}

/** Assembly, unless the flags stop llc earlier. */
export function finishedByLlc(document: MirDocument, flags: readonly string[]): string {
  const contexts = document.outline.functions.map((placed) => document.contextOf(placed));
  const { name, spec } = contexts[0]!.target;
  const isEarly = contexts.some(({ fn }) => fn.hasVirtualRegisters);
  const start = isEarly
    ? ['-start-before=machine-scheduler', '-enable-misched=0', '-enable-post-misched=0']
    : ['-start-before=branch-relaxation'];
  const mattr = contexts[0]!.subtargets[0]!.commands[0]?.mattr;
  const target = [`-mtriple=${spec.triple}`, `-mcpu=${name}`, ...(mattr ? [`-mattr=${mattr}`] : [])];
  return outputOf(llcOnMir([...target, ...start, ...flags], document.source.toString()));
}
