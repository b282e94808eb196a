// The server as a Web Worker. Its first message is a `WorkerSetup`; the protocol follows.
import type { WorkerSetup } from '@amdgpu-mir/shared';
import {
  BrowserMessageReader,
  BrowserMessageWriter,
  createConnection,
  type Message,
} from 'vscode-languageserver/browser';
import { serve } from './server.ts';

interface Port {
  onmessage: ((event: { data: unknown }) => void) | null;
  postMessage(message: unknown): void;
}

declare const self: Port;
declare const MessageChannel: new () => { port1: Port; port2: Port };

/** An answer is its JSON. A structured clone would skip `toJSON`, and fail on a function. */
class JsonWriter extends BrowserMessageWriter {
  override write(message: Message): Promise<void> {
    return super.write(JSON.parse(JSON.stringify(message)) as Message);
  }
}

const turns = new MessageChannel();
const waiting: (() => void)[] = [];
turns.port1.onmessage = () => waiting.shift()!();

/** A browser delays a repeated timer by 4 ms, and in a hidden tab by far more, but not a message. */
function nextTurn(): Promise<void> {
  turns.port2.postMessage(null);
  return new Promise((resolve) => waiting.push(resolve));
}

self.onmessage = ({ data }) => {
  const { tables, rulePages } = data as WorkerSetup;
  const readTables = (name: string): string => new TextDecoder().decode(tables[name]);
  const host = { readTables, rulePages, nextTurn };
  serve((options) => createConnection(new BrowserMessageReader(self), new JsonWriter(self), options), host);
};
