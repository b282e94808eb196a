import type { Disposable } from 'vscode';
import { SET_FILE_SETTINGS, type SetFileSettingsParams } from '@amdgpu-mir/shared';
import type { Server } from './server.ts';

export type Choices = SetFileSettingsParams['settings'];

/** The user's choices for single files. They last as long as the window, so each new server is told them. */
export class FileSettings implements Disposable {
  private readonly choices = new Map<string, Choices>();
  private readonly server: Server;
  private readonly subscription: Disposable;

  constructor(server: Server) {
    this.server = server;
    this.subscription = server.onDidStart(() => {
      for (const uri of this.choices.keys()) this.send(uri);
    });
  }

  get(uri: string): Choices {
    return this.choices.get(uri) ?? {};
  }

  update(uri: string, change: Choices): void {
    this.choices.set(uri, { ...this.get(uri), ...change });
    this.send(uri);
  }

  dispose(): void {
    this.subscription.dispose();
  }

  private send(uri: string): void {
    const { client } = this.server;
    const params: SetFileSettingsParams = { uri, settings: this.get(uri) };
    client
      .sendNotification(SET_FILE_SETTINGS, params)
      .catch((error: unknown) => client.error("The file's settings did not reach the server.", error));
  }
}
