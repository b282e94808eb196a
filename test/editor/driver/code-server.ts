import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { createInterface } from 'node:readline';

const USER_SETTINGS = {
  'chat.disableAIFeatures': true,
  'editor.minimap.enabled': false,
  'files.autoSave': 'off',
  // Folders stay untrusted, so that every scenario runs in Restricted Mode.
  'security.workspace.trust.startupPrompt': 'never',
  'security.workspace.trust.banner': 'never',
  'workbench.colorTheme': 'Default Dark Modern',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.startupEditor': 'none',
};

/** The program that the variable names, or else the one on the PATH. */
export function findProgram(name: string, variable: string) {
  const onPath = (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, name));
  const path = process.env[variable] ?? onPath.find((candidate) => existsSync(candidate));
  if (!path) throw new Error(`The editor test needs ${name}: put it on the PATH, or its path in ${variable}.`);
  return path;
}

/** Starts VS Code on a loopback port with the extension installed and all its state under `home`. */
export async function startCodeServer(home: string, vsix: string) {
  const program = findProgram('code-server', 'CODE_SERVER');
  const env = {
    ...process.env,
    // The launcher takes node from the PATH, and needs the one that was installed with it.
    PATH: dirname(program) + delimiter + process.env.PATH,
    EXTENSIONS_GALLERY: '{}',
    XDG_CONFIG_HOME: join(home, 'config'),
    XDG_DATA_HOME: join(home, 'share'),
  };
  const data = join(home, 'data');
  const flags = [
    '--user-data-dir',
    data,
    '--extensions-dir',
    join(home, 'extensions'),
    '--disable-telemetry',
    '--disable-update-check',
  ];
  mkdirSync(join(data, 'User'), { recursive: true });
  const setUserSettings = (settings: object) =>
    writeFileSync(join(data, 'User', 'settings.json'), JSON.stringify({ ...USER_SETTINGS, ...settings }));
  const install = (file: string) => execFileSync(program, [...flags, '--install-extension', file], { env });
  setUserSettings({});
  install(vsix);

  const child = spawn(program, [...flags, '--bind-addr', '127.0.0.1:0', '--auth', 'none', '--disable-proxy'], {
    env,
    detached: true,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const exited = once(child, 'exit');
  const endGroup = () => child.exitCode === null && child.signalCode === null && process.kill(-child.pid!, 'SIGKILL');
  process.once('exit', endGroup);

  const url = await new Promise<string>((resolve, reject) => {
    createInterface(child.stdout)
      .on('line', (line) => line.match(/http:\/\/127\.0\.0\.1:\d+/)?.forEach(resolve))
      .on('close', () => reject(new Error('code-server ended before it listened.')));
  });
  return {
    url,
    install,
    setUserSettings,
    async stop() {
      endGroup();
      await exited;
    },
  };
}
