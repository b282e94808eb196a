// The tables of the LLVM that the tools run: 22, or the one that the variable LLVM names.
import { releases } from '../../tables/shipped.ts';

export const major = Number(process.env.LLVM ?? 22);
export const release = releases.find((each) => each.major === major)!;
export const { isa, asmTable: table } = release;
