// Runs the built command line with this script's arguments, then saves the bytecode that the run compiled.
import { writeFileSync } from 'node:fs';
import launcher from '../../dist/cli.cjs';

process.on('exit', () => {
  writeFileSync(launcher.cachePath, launcher.script.createCachedData());
  process.exitCode = 0;
});
