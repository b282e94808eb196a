import type { TableFile } from './table-file.ts';

/** Works out a GPU's features as llc does. */
export class FeatureTable {
  private readonly implied: (feature: string) => readonly string[] | undefined;
  private readonly file: TableFile;
  private byGpu: Map<number, ReadonlySet<string>> | undefined;

  constructor(file: TableFile) {
    this.file = file;
    this.implied = file.decoder('feature', (row) => row.rest());
  }

  /** The features of a GPU after llc's defaults and then `mattr`. `own` is the key of its row of features. */
  resolve(own: string, isHsa: boolean, mattr: string): Set<string> {
    const features = new Set(this.file.get('gpu-features', own).rest());
    const defaults = ['promote-alloca', 'load-store-opt', 'enable-ds128', 'enable-prt-strict-null'];
    if (isHsa) defaults.push('flat-for-global', 'unaligned-access-mode', 'trap-handler');
    for (const feature of defaults) this.enable(features, feature);

    const requests = parseMattr(mattr);
    // Asking for one wave size replaces the GPU's own.
    if (requests.some(({ feature, isOn }) => isOn && feature.startsWith('wavefrontsize')))
      for (const size of [32, 64]) features.delete(`wavefrontsize${size}`);
    for (const { feature, isOn } of requests)
      if (isOn) this.enable(features, feature);
      else features.delete(feature);
    return features;
  }

  isDefined(feature: string): boolean {
    return this.implied(feature) !== undefined;
  }

  /** Whether each of these GPUs has the feature. */
  isCommonTo(gpus: ReadonlySet<number>, feature: string): boolean {
    const byGpu = (this.byGpu ??= new Map(
      this.file.keys('gpu').map((name) => {
        const row = this.file.get('gpu', name);
        return [row.number(), this.resolve(row.text(), false, '')];
      }),
    ));
    return [...gpus].every((gpu) => byGpu.get(gpu)?.has(feature));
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

export function withoutWaveSize(mattr: string): string {
  const kept = mattr.split(',').filter((entry) => !/wavefrontsize/i.test(entry));
  return kept.join(',');
}
