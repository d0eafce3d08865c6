import { serveProcess } from '../engine/runner/serve.ts';
import { createSession, type Session, type SessionOptions } from '../engine/session.ts';
import { registry } from './registry.ts';

export function openSession(options: SessionOptions): Session {
  return createSession(registry, options);
}

/** The work of the script that a session is given as `runnerScript`. */
export function serveOperation(args: string[]): Promise<void> {
  return serveProcess(registry, args);
}
