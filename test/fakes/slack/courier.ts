import { postSigned, type Envelope } from './signed-http.ts';
import type { SocketMode } from './socket-mode.ts';
import { Refusal, type Workspace } from './workspace.ts';

export interface Delivery {
  status: number;
  ackMs: number;
  ack: any;
  answers: any[];
  dialogs: any[];
  redeliver(): Promise<Delivery>;
}

type Results = Pick<Delivery, 'answers' | 'dialogs'>;
type Parcel = Omit<Envelope, 'retries'> & { onAck?: (ack: any) => void };

/** Takes a request to the bot by whichever transport it uses, and times the acknowledgement. */
export function createCourier(workspace: Workspace, socketMode: SocketMode) {
  let botUrl: string | undefined;

  function deliverTo(url: string) {
    if (!['127.0.0.1', 'localhost', '[::1]'].includes(new URL(url).hostname))
      throw new Error(`The local Slack delivers only to loopback, not to ${url}.`);
    botUrl = url;
  }

  async function send(envelope: Envelope) {
    const name = envelope.payload.command ?? envelope.payload.type;
    const signal = AbortSignal.timeout(10_000);
    const sentAt = performance.now();
    const reply = await (botUrl ? postSigned(botUrl, envelope, signal) : socketMode.send(envelope, signal)).catch(
      (error) => {
        if (!signal.aborted) throw error;
        const violation = `${name} was not acknowledged within 10 s.`;
        workspace.violations.push(violation);
        throw new Error(violation);
      },
    );
    const ackMs = performance.now() - sentAt;
    if (ackMs > 3000) workspace.violations.push(`${name} was acknowledged after ${Math.round(ackMs)} ms, over 3 s.`);
    return { ...reply, ackMs };
  }

  /** `pack` runs once the bot can be reached, so that waiting for a socket does not use up a trigger_id. */
  async function deliver(pack: (results: Results) => Parcel) {
    if (!botUrl) await socketMode.connected();
    const results: Results = { answers: [], dialogs: [] };
    const { onAck, ...parcel } = pack(results);
    let attempts = 0;

    async function attempt(): Promise<Delivery> {
      if (!botUrl) await socketMode.connected();
      const reply = await send({ ...parcel, retries: attempts++ });
      try {
        if (reply.ack) onAck?.(reply.ack);
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        workspace.violations.push(`An acknowledgement was refused: ${error.details.violation ?? error.code}.`);
      }
      return { ...reply, ...results, redeliver: attempt };
    }
    return attempt();
  }

  return { deliver, deliverTo };
}

export type Courier = ReturnType<typeof createCourier>;
