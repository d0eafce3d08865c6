import type { Engine, Session } from '@muster/core';
import type { WebClient } from '@slack/web-api';

/** What every part of the bot works with. */
export interface Bot {
  engine: Engine;
  session: Session;
  client: WebClient;
  log: (line: string) => void;
}
