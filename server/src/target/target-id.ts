/** The GPU and the features of a target ID such as `gfx942:sramecc+:xnack-`, with or without a triple before it. */
export function parseTargetId(id: string): { mcpu: string; mattr: string } {
  const [, mcpu, settings] = /^(?:amdgcn-\w*-\w*-\w*-)?([^:]+)((?::(?:sramecc|xnack)[+-])*)$/.exec(id) ?? [];
  if (mcpu === undefined) return { mcpu: id, mattr: '' };
  const features = settings!.split(':').slice(1);
  return { mcpu, mattr: features.map((feature) => feature.at(-1)! + feature.slice(0, -1)).join(',') };
}
