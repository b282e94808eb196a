import { counters } from './counters.ts';
import { llvm } from './llvm.ts';
import { matrixSections } from './matrix.ts';
import { mesa } from './mesa.ts';
import { rdna } from './rdna.ts';
import type { Section } from './row.ts';
import { waitStates } from './wait-states.ts';

export const SECTIONS: readonly Section[] = [waitStates, ...matrixSections, rdna, mesa, llvm, counters];
