import type { Memento } from 'vscode';
import type { Storage } from './file-store.ts';

/** VS Code's own storage, for a browser. It sees no rename or delete that happens outside the editor. */
export class MementoStorage implements Storage {
  private readonly memento: Memento;

  constructor(memento: Memento) {
    this.memento = memento;
  }

  read(uri: string, name: string): string | undefined {
    return this.memento.get<string>(`${name} ${uri}`);
  }

  readAll(name: string): string[] {
    return this.memento.keys().flatMap((key) => (key.startsWith(`${name} `) ? this.memento.get<string>(key)! : []));
  }

  write(uri: string, name: string, text: string | undefined): void {
    if (text !== this.read(uri, name)) void this.memento.update(`${name} ${uri}`, text);
  }

  stampOf(): undefined {
    return undefined;
  }
}
