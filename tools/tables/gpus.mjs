// The sections on GPUs and their features.

export function writeGpus(table, { features, gpus }) {
  for (const { name, implies } of features) table.add('feature', name, ...implies);
  gpus.forEach((gpu, id) => {
    table.add('gpu', gpu.name, id, ...gpu.features);
    for (const { waveSize, cuMode, classes, limits } of gpu.modes) {
      const classRow = table.share(
        'mode-classes',
        Object.entries(classes).map((pair) => pair.join(':')),
      );
      table.add('mode', `${gpu.name}/${waveSize}/${cuMode ? 'cu' : 'wgp'}`, classRow, ...limits);
    }
  });
}
