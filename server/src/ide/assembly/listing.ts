// Shows MIR as the assembly that llc would print for it.
import type { AssemblyListing } from '@amdgpu-mir/shared';
import { printAssembly } from '../../frontend/asm/print.ts';
import { AssembledBody } from '../../frontend/inline-asm/body.ts';
import { inlineAsmBodyOf } from '../../mir/inline-asm.ts';
import type { ParsedInstr } from '../../mir/parsed-instr.ts';
import type { FunctionContext } from '../../rules/rule.ts';
import type { MirDocument, PlacedFunction } from '../../workspace/document.ts';
import { forEachInSteps, type Steps } from '../../support/in-steps.ts';

/** Undefined for what the GPU has no encoding of, and for inline assembly that cannot be read. */
export function linesOfAssembly(operation: ParsedInstr, { release, target }: FunctionContext): string[] | undefined {
  if (!operation.opcode.isInlineAsm) {
    const text = printAssembly(operation, release.asmTable, target);
    return text === undefined ? undefined : [text];
  }
  const body = inlineAsmBodyOf(operation, target);
  if (!(body instanceof AssembledBody)) return undefined;
  return body.text.lines.map((line) => line.trim()).filter((line) => line !== '');
}

/** What has no assembly stays as a comment, so that nothing is left out unsaid. */
export function* listingOf(document: MirDocument, placed: PlacedFunction): Steps<AssemblyListing> {
  const context = yield* document.contextInSteps(placed);
  const { fn, target, hasGpu } = context;
  const top = placed.start + placed.unit.nameRange.start.line;
  if (!hasGpu)
    return { name: fn.name, rows: [{ text: '; The assembly depends on the GPU, and none is named.', line: top }] };
  const rows = [
    { text: `\t.amdgcn_target "amdgcn-amd-amdhsa--${target.name}"`, line: top },
    { text: `${/^[\w.$]+$/.test(fn.name) ? fn.name : JSON.stringify(fn.name)}:`, line: top },
  ];
  for (const block of fn.blocks) {
    if (block.number >= 0) rows.push({ text: `.LBB_${block.number}:`, line: placed.start + block.line });
    yield* forEachInSteps(block.instructions, ({ operation, opcode, line }) => {
      if (opcode.isBundle || opcode.isDebug) return;
      const texts = linesOfAssembly(operation, context) ?? [`; ${operation.textOf(operation)}`];
      for (const text of texts) rows.push({ text: `\t${text}`, line: placed.start + line });
    });
    yield;
  }
  return { name: fn.name, rows };
}
