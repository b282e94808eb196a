// What the tests of edits share.
import fc from 'fast-check';
import { fixed, mir } from './analyse.ts';
import { runsIn } from './hazard-cases.ts';

const linesOf = (items) => items.map(({ line }) => line).join();

/** All that the builder makes, as data. */
export const structureOf = (document) =>
  document.outline.functions.map((placed) => {
    const { fn } = document.contextOf(placed);
    const blocks = fn.blocks.map((block) => [
      [block.index, block.number, block.previous?.index, block.next?.index, fn.blockByNumber.get(block.number)?.index],
      [block.line, block.lastLine, block.isBroken, block.fallsThrough, block.hasUnknownEdges],
      [block.successors, block.predecessors].map((others) => others.map(({ index }) => index)),
      [block.liveInLists, block.successorLists, block.terminatorsAndRefs, block.brokenInstructions].map(linesOf),
      block.instructions
        .map((each) => [each.line, each.index, each.block.index, each.bundle?.line, each.opcode.name])
        .join(' '),
      block.segments.every(
        ({ start }, at) => start === (block.segments[at - 1]?.end ?? 0) && !block.at(start).bundle,
      ) && block.segments.at(-1)?.end,
    ]);
    const opcodes = fn.opcodes.map(({ name }) => name).sort();
    const bundleEnds = [...fn.bundleEnds.values()].sort((a, b) => a - b);
    return [
      placed.start,
      fn.body,
      blocks,
      linesOf(fn.instructions),
      fn.hasUnknownEdges,
      opcodes,
      fn.errors,
      bundleEnds,
      fn.hasVirtualRegisters,
    ];
  });

/** Long blocks dealt from the GPU's hazard cases and then fixed, so that most segments are clean and get reused. */
export function longFile(mcpu: string, mattr: string, seed: number) {
  const texts = runsIn('hazards').filter(({ settings }) => settings.mcpu === mcpu && settings.mattr === mattr);
  const lines = texts.flatMap(({ text }) => text.match(/^ {4}[$A-Ze][^%@{\n]*$/gm));
  const pool = [...new Set(lines.filter((line) => !/ENDPGM|SETPC|SWAPPC|RFE|RETURN|CALL|_term|INLINEASM/.test(line)))];
  const deal = (count: number) => fc.sample(fc.constantFrom(...pool), { seed: seed++, numRuns: count }).join('\n');
  // Short blocks, so that searches cross edges and edits land near them.
  const short = Array.from({ length: 40 }, (_, at) => {
    const end = [`S_CBRANCH_SCC1 %bb.${12 + ((at * 7) % 38)}, implicit undef $scc`, '', `BUNDLE {\n${deal(2)}\n}`][
      at % 3
    ];
    return `bb.${10 + at}:\nliveins: $vgpr0\n${deal(1 + (at % 4))}\n${end}`;
  });
  const long = `bb.0:\n${deal(150)}\nbb.1:\n${deal(300)}\nS_CBRANCH_SCC1 %bb.1, implicit undef $scc`;
  const body = `${long}\n${short.join('\n')}\nbb.2:\n${deal(5)}\nS_ENDPGM 0`;
  const after = `---\nname: second\nbody: |\n  bb.0:\n${deal(5)}\n...`;
  return { pool, text: fixed(mir(body, { mcpu, mattr, after })) };
}

/** Reads the outline and runs the first check, as an analysis that the next edit cuts short. */
export function startAnalysis(document) {
  const steps = document.analyse();
  for (let count = 0; count < 3; count++) steps.next();
}
