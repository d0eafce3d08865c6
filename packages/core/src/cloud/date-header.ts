import { MusterError } from '../base/errors.ts';

/** The time in a reply's `Date` header. `service` is the subject of a sentence, such as `OpenStack`. */
export function timeOfDateHeader(service: string, header: string | string[] | undefined): number {
  // A proxy may add a second one. OpenNebula's server writes UTC for GMT, and with no zone it would be read as local time.
  const [text = ''] = [header].flat();
  const time = / (GMT|UTC)$/.test(text) ? Date.parse(text) : NaN;
  if (!Number.isNaN(time)) return time;
  throw new MusterError(
    'unavailable',
    `${service} sent a reply with no readable Date header, so its time is unknown. Have the proxy in front of it pass that header on.`,
  );
}
