// The file of scheduling models and occupancy limits.
import { TableWriter } from './writer.mjs';

/** None, one, or one each for the FP8, FP6 and FP4 formats. */
export function schedClassesOf({ schedModel }, opcode, number) {
  return (schedModel.variants[number] ?? [opcode.schedClass]).flatMap((id) => schedModel.classes[id] ?? []);
}

export function packScheduling({ opcodes, gpus }, llvmVersion) {
  const table = new TableWriter();
  gpus.forEach(({ name, schedModel, modes }, id) => {
    // Resource 0 is a placeholder.
    const resources = schedModel.resources.slice(1).map((each) => `${each.name}:${each.units}:${each.bufferSize}`);
    table.add('gpu', name, id, table.share('resources', resources));
    for (const { waveSize, cuMode, ldsGranule, wavesBySGPRs, workGroupsByWaves } of modes) {
      const lists = [wavesBySGPRs, workGroupsByWaves].map((list) => table.share('list', list));
      table.add('mode', `${name}/${waveSize}/${cuMode ? 'cu' : 'wgp'}`, ldsGranule, ...lists);
    }
  });
  const keys = new Map();
  const shareClass = ({ resources }, schedClass) => {
    const { latency, microOps, uses } = schedClass;
    const describe = () => uses.map(([resource, cycles]) => `${resources[resource].name}:${cycles}`);
    if (!keys.has(schedClass)) keys.set(schedClass, table.share('class', [latency, microOps, ...describe()]));
    return keys.get(schedClass);
  };
  opcodes.forEach((opcode, number) => {
    const byGpu = table.byGpu(gpus, (gpu) => {
      const classes = schedClassesOf(gpu, opcode, number).map((each) => shareClass(gpu.schedModel, each));
      return (new Set(classes).size > 1 ? classes.join() : classes[0]) || undefined;
    });
    if (byGpu.length > 0) table.add('op', opcode.name, table.share('classes', byGpu));
  });
  return table.text('amdgpu-mir-scheduling 1', llvmVersion);
}
