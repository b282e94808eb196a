// The sections on GPUs and their features.

export function writeGpus(table, { features, gpus }) {
  for (const { name, implies } of features) table.add('feature', name, ...implies);
  const implied = new Map(features.map(({ name, implies }) => [name, implies]));
  gpus.forEach((gpu, id) => {
    const all = new Set(gpu.features);
    for (const feature of all) for (const other of implied.get(feature)) all.add(other);
    table.add('gpu', gpu.name, id, table.share('gpu-features', [...all]));
    for (const { waveSize, cuMode, classes, limits, localMemory } of gpu.modes) {
      // A work-group can address the LDS of one CU, also where a WGP has twice as much.
      const addressable = gpu.modes.find((mode) => mode.cuMode).localMemory;
      const classRow = table.share(
        'mode-classes',
        Object.entries(classes).map((pair) => pair.join(':')),
      );
      table.add(
        'mode',
        `${gpu.name}/${waveSize}/${cuMode ? 'cu' : 'wgp'}`,
        classRow,
        ...limits,
        localMemory,
        addressable,
      );
    }
  });
}
