import type { TableFile } from './table-file.ts';

/** Works out a GPU's features as llc does. */
export class FeatureTable {
  private readonly implied: (feature: string) => readonly string[] | undefined;

  constructor(file: TableFile) {
    this.implied = file.decoder('feature', (row) => row.rest());
  }

  /** The features of a GPU whose own are `builtIn`, after llc's defaults and then `mattr`. */
  resolve(builtIn: readonly string[], isHsa: boolean, mattr: string): Set<string> {
    const features = new Set<string>();
    const defaults = ['promote-alloca', 'load-store-opt', 'enable-ds128', 'enable-prt-strict-null'];
    if (isHsa) defaults.push('flat-for-global', 'unaligned-access-mode', 'trap-handler');
    for (const feature of [...builtIn, ...defaults]) this.enable(features, feature);

    const requests = parseMattr(mattr);
    // Asking for one wave size replaces the GPU's own.
    if (requests.some(({ feature, isOn }) => isOn && feature.startsWith('wavefrontsize')))
      for (const size of [32, 64]) features.delete(`wavefrontsize${size}`);
    for (const { feature, isOn } of requests)
      if (isOn) this.enable(features, feature);
      else features.delete(feature);
    return features;
  }

  private enable(features: Set<string>, feature: string): void {
    const implied = this.implied(feature);
    if (!implied) return;
    features.add(feature);
    for (const other of implied) if (!features.has(other)) this.enable(features, other);
  }
}

/** llc lowers the case of each entry, and takes one without a sign as `+`. */
export function parseMattr(mattr: string): { feature: string; isOn: boolean }[] {
  return mattr
    .split(',')
    .map((entry) => entry.trim().toLowerCase())
    .filter((entry) => entry !== '')
    .map((entry) => ({ feature: entry.replace(/^[+-]/, ''), isOn: !entry.startsWith('-') }));
}
