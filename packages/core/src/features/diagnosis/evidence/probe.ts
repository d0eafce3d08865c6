import { printable } from '../../../base/wording.ts';
import { cloudInitScript } from '../../../ssh/readiness.ts';

export interface MountFault {
  path: string;
  /** `absent` is in /etc/fstab and not mounted, and `read-only` is mounted so though /etc/fstab does not say so. */
  state: 'absent' | 'read-only' | 'dead';
}

/** What a node says of itself, beyond its metrics. Null is what it could not tell. */
export interface NodeFacts {
  cloudInit: 'done' | 'running' | 'failed' | 'absent' | null;
  mounts: MountFault[] | null;
  /** How far its clock is ahead, at least. */
  skewMs: number | null;
  /** Which of the schedulers' daemons run. */
  daemons: string[] | null;
  hasSystemd: boolean;
}

/** The cloud's time just before the login, and just after it. */
export interface Interval {
  from: number;
  to: number;
}

const mostRemoteMounts = 32;

/** Reads /proc/mounts and then /etc/fstab, and touches no mount. The roles' shared mounts are `noauto`, since units mount them. */
const listMounts = String.raw`
  FILENAME == "/proc/mounts" {
    options[$2] = $4; type[$2] = $3
    if ($3 ~ /^(nfs4?|cifs|smb3|lustre|ceph|beegfs|gpfs|fuse(\..*)?)$/ && $2 !~ "^/(proc|run|snap|sys|var/lib)/") print "remote", $2
    next
  }
  $1 ~ /^#/ || $2 !~ "^/" || $3 == "swap" || ($4 ~ /noauto|x-systemd\.automount/ && $2 != "/home" && $4 !~ /,x-muster$/) { next }
  {
    if ($2 != "/") sub("/+$", "", $2)
    if (!($2 in options)) print "absent", $2
    else if (type[$2] ~ /^(ext[234]|xfs|btrfs|tmpfs)$/ && options[$2] ~ /^ro(,|$)/ && $4 !~ /(^|,)ro(,|$)/) print "read-only", $2
  }`;

/**
 * For any POSIX `sh` on Linux, and it writes no file. With KILL, `timeout` ends itself too, so it does not wait for a
 * call that hangs in the kernel, and such a call holds none of the connection's pipes.
 */
export const probeScript = String.raw`{
  cd /
  export LC_ALL=C
  echo; echo @begin
  echo "@time $(date +%s)"
  [ ! -d /run/systemd/system ] || echo @systemd
  if [ -r /proc/1/comm ]; then
    echo "@daemons" $(cat /proc/[0-9]*/comm | grep -E '^(munged|slurmd|slurmctld|k3s)($|-)' | sed 's/-.*//' | sort -u)
  fi
  if command -v timeout >/dev/null && mounts=$(awk '${listMounts}' /proc/mounts $(ls /etc/fstab)); then
    printf '%s\n' "$mounts" | grep -v '^remote ' | sed -n 's/^./@mount &/p'
    printf '%s\n' "$mounts" | sed -n 's/^remote //p' | sort -u | head -n ${mostRemoteMounts} | {
      while read -r mount; do
        path=$(printf %b "$(printf '%s\n' "$mount" | sed 's/\\/\\0/g')")
        {
          timeout -s KILL 5 sh -c 'said=$(stat -f "$0" 2>&1) || case $said in *denied*) ;; *) exit 1;; esac' "$path" >/dev/null ||
            printf '@mount dead %s\n' "$mount"
        } &
      done
      wait
    }
    echo @mounts
  fi
  (${cloudInitScript(0)}) | sed -n 's/^status: /@cloud-init /p'
  echo @end
} </dev/null 2>/dev/null
`;

/** Null if it is cut short. What a login's profile prints before it is skipped. */
export function parseProbe(output: string, interval: Interval | null): NodeFacts | null {
  const all = output.split('\n');
  const lines = all.slice(all.lastIndexOf('@begin'));
  if (lines[0] !== '@begin' || !lines.includes('@end')) return null;
  const tagged = (tag: string): string[][] =>
    lines.map((line) => line.split(' ')).flatMap(([first, ...words]) => (first === `@${tag}` ? [words] : []));
  return {
    cloudInit: cloudInitOf(tagged('cloud-init')[0]?.join(' ') ?? ''),
    mounts: tagged('mounts').length > 0 ? tagged('mount').flatMap(mountOf) : null,
    skewMs: interval && skewOf(tagged('time')[0]?.[0] ?? '', interval),
    daemons: tagged('daemons')[0] ?? null,
    hasSystemd: tagged('systemd').length > 0,
  };
}

/** Since 23.4, a run with warnings may be `degraded done`. */
function cloudInitOf(status: string): NodeFacts['cloudInit'] {
  if (/^(disabled|not )/.test(status)) return 'absent';
  if (status.includes('error')) return 'failed';
  if (status.includes('running')) return 'running';
  return status.includes('done') ? 'done' : null;
}

function mountOf([word, path]: string[]): MountFault[] {
  const state = (['absent', 'read-only', 'dead'] as const).find((known) => known === word);
  return state && path ? [{ state, path: printable(path).slice(0, 200) }] : [];
}

function skewOf(seconds: string, { from, to }: Interval): number | null {
  if (!/^\d{1,12}$/.test(seconds)) return null;
  const at = Number(seconds) * 1000;
  return at > to ? at - to : Math.min(0, at - from);
}
