export function isAmdgcn(triple: string | undefined): boolean {
  return triple === undefined || /^amd(?:gcn|gpu)/.test(triple);
}

/** The later spelling of `amdgcn`. */
export function isAmdgpuTriple(triple: string | undefined): boolean {
  return triple?.startsWith('amdgpu') ?? false;
}

/** The versions that stand for no generic target of the same number. */
const STAND_INS: Readonly<Record<string, string>> = {
  '6': 'gfx600',
  '7': 'gfx700',
  '8': 'gfx801',
  '9.5': 'gfx9-4-generic',
  '10': 'gfx10-1-generic',
};

/** `amdgpu9.0a-amd-amdhsa` names gfx90a, and `amdgpu10.3` names gfx10-3-generic. */
export function gpuOfTriple(triple: string | undefined): string | undefined {
  const [, version, major, minor] = /^amdgpu((\d+)(?:\.(\w+))?)/.exec(triple ?? '') ?? [];
  if (version === undefined) return undefined;
  if (minor?.length === 2) return `gfx${major}${minor}`;
  return STAND_INS[version] ?? `gfx${version.replace('.', '-')}-generic`;
}
