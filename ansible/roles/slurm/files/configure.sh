# Settings: slurm_conf, is_controller, slurm_cgroups, slurm_proctracktype, slurm_taskplugin.
# Debian's packages make this user, with this uid. EPEL's make none.
if ! is_debian && ! getent passwd slurm >/dev/null; then
  groupadd --gid 64030 slurm
  useradd --system --uid 64030 --gid slurm --no-create-home --shell /sbin/nologin slurm
fi
if is_true "$is_controller" && [ "$(stat -c %U:%G:%a /var/spool/slurmctld)" != slurm:slurm:750 ]; then
  install -d -o slurm -g slurm -m 750 /var/spool/slurmctld
fi

can_confine=false
if has_systemd && [ -e /sys/fs/cgroup/cgroup.controllers ]; then
  for plugin in /usr/lib/*/slurm-wlm/cgroup_v2.so /usr/lib64/slurm/cgroup_v2.so; do [ ! -e "$plugin" ] || can_confine=true; done
fi
if [ "$slurm_cgroups" = auto ]; then
  slurm_cgroups=$can_confine
  # Each running step has a socket here. Jobs that were started unconfined stay so, and the worker with them.
  for socket in /var/spool/slurmd/*_*.*; do
    if [ -S "$socket" ] && grep -qsx ProctrackType=proctrack/linuxproc /etc/slurm/node.conf /etc/slurm/slurm.conf; then slurm_cgroups=false; fi
  done
fi

text='# Written by Muster.'
has_systemd || text="$text
# slurmd loads a cgroup plugin even if it uses none, and the one for v2 needs systemd.
CgroupPlugin=cgroup/v1"
text="$text
# These count only if node.conf names task/cgroup.
ConstrainCores=yes
ConstrainRAMSpace=yes
ConstrainDevices=yes"
! $can_confine || text="$text${newline}ConstrainSwapSpace=yes"
put /etc/slurm/cgroup.conf "$text"

if is_true "$slurm_cgroups"; then tracker=cgroup tasks=task/affinity,task/cgroup; else tracker=linuxproc tasks=task/affinity; fi
text="# Written by Muster.
ProctrackType=${slurm_proctracktype:-proctrack/$tracker}
TaskPlugin=${slurm_taskplugin:-$tasks}"
is_true "$is_controller" || text="$text
# Before 23.11, slurmd would otherwise keep the address that a name had when it first looked it up.
CommunicationParameters=NoAddrCache"
# The role mpi writes this program.
if [ -x /etc/muster/task-prolog ] && ! printf '%s\n' "$slurm_conf" | grep -qi '^ *TaskProlog='; then
  text="$text${newline}TaskProlog=/etc/muster/task-prolog"
fi
put /etc/slurm/node.conf "$text"

if is_true "$is_controller"; then
  [ -e /etc/slurm/nodes.conf ] || : >/etc/slurm/nodes.conf
  [ ! -e /etc/muster/nodes.d/slurm ] || rm /etc/muster/nodes.d/slurm
else
  [ -e /etc/slurm/hardware.conf ] || : >/etc/slurm/hardware.conf
  # The list has names to spare, so slurmd seldom meets a new one. Their addresses are in /etc/hosts.
  put_program /etc/muster/nodes.d/slurm 'file=/etc/slurm/nodes.conf
text="# Written by Muster. Only the controller has the hardware of other nodes, and the partitions.
Include /etc/slurm/hardware.conf"
known=$([ ! -e $file ] || cat $file) has_new=false
while read -r line; do
  [[ $line == "slurm "* ]] || continue
  names=${line#* }
  line="NodeName=${names% *} NodeHostname=${names#* }"
  has_line "$known" "$line" || has_new=true
  text=$text$newline$line
done </var/lib/muster/nodes
put $file "$text"
! $has_new || reload_slurmd'
  flock /run/muster-nodes.lock /etc/muster/nodes.d/slurm
fi

# Without the plugin that is the default, no job could start a step. The last line with a key is the one that counts.
case ${slurm_conf##*"$newline"[Mm]pi[Dd]efault=} in pmix*)
  has_pmix=false
  for plugin in /usr/lib/*/slurm-wlm/mpi_pmix.so /usr/lib64/slurm/mpi_pmix.so /usr/local/lib*/slurm/mpi_pmix.so; do
    [ ! -e "$plugin" ] || has_pmix=true
  done
  $has_pmix || fail "This Slurm was built without PMIx, so srun could not start MPI programs. Use an image such as ubuntu-24.04, or add MpiDefault=none to slurm_extra_conf and start them with mpirun."
  ;;
esac
put /etc/slurm/slurm.conf "$slurm_conf"
