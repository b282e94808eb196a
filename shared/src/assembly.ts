export const ASSEMBLY_LANGUAGE_ID = 'amdgpu-asm';

/** Request, with a `PlaceParams`: a function of MIR as assembly, for its first GPU. The answer is null for other files. */
export const GET_ASSEMBLY = 'amdgpuMir/assembly';
export interface AssemblyListing {
  readonly name: string;
  /** `line` is the line of MIR that a row comes from. */
  readonly rows: readonly { readonly text: string; readonly line: number }[];
}
