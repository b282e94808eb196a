// Builds on `npm install`. For a global install from git, npm runs this without installing the build tools.
import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';

if (!existsSync('node_modules/esbuild')) {
  execSync('npm ci --global=false --prefix . --ignore-scripts --include=dev', { stdio: 'inherit' });
}
await import('./build.mjs');
