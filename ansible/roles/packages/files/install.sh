# Installs what the roles in packages_for need, and packages_wanted. A node that has it all asks no repository.
# Other settings: node_groups, baked, serves_home (yes, no, or empty if /home is not shared), time_sync, time_zone,
# packages_from_epel, packages_epel_release, packages_builder_repo, with_pmix, wait_seconds and is_first_try.
# recipes is the text of other roles' packages.sh. Each may `want` packages, or add a NAME to `extras` for software that
# takes more than that, and define has_NAME and install_NAME.
# The installer runs by itself. If it outlasts wait_seconds this ends with 75, and can be run again.
wanted=$packages_wanted extras=
# Usage: want DEBIAN RED_HAT
want() { if is_debian; then wanted="$wanted $1"; else wanted="$wanted $2"; fi; }
needs() { has_line "$node_groups" "$1" && ! has_line "$baked" "$1"; }
is_due() { has_line "$packages_for" "$1" && has_line "$node_groups" "$1"; }

if has_line "$packages_for" time && ! has_line "$baked" common; then
  if is_true "$time_sync" || { [ "$time_sync" = auto ] && has_systemd; }; then want 'chrony tzdata' 'chrony tzdata'; fi
  [ -z "$time_zone" ] || want tzdata tzdata
fi
# Whatever the image has baked: what a node needs of NFS depends on the other pools.
if has_line "$packages_for" home; then
  [ "$serves_home" != yes ] || want nfs-kernel-server nfs-utils
  [ "$serves_home" != no ] || has mount.nfs || want nfs-common nfs-utils
fi
if has_line "$packages_for" slurm && { needs slurm_master || needs slurm_worker || needs slurm_submit; }; then
  packages_from_epel=true
  want 'munge slurm-client' 'munge slurm'
  ! needs slurm_master || want slurmctld slurm-slurmctld
  ! needs slurm_worker || want slurmd slurm-slurmd
fi
# This too depends on the other pools. Debian 12's Slurm opens libpmix.so, which only the package of headers has.
if has_line "$packages_for" slurm && is_true "$with_pmix"; then
  case $newline$node_groups in *"${newline}slurm_"*) want libpmix-dev pmix ;; esac
fi
eval "$recipes"
[ -n "$wanted$extras" ] || exit 0
is_debian || has dnf || has yum ||
  fail "The built-in roles are for the Debian and Red Hat families, and this is $(. /etc/os-release && echo "$NAME")."

has_packages() {
  [ -n "$wanted" ] || return 0
  if is_debian; then
    states=$(dpkg-query --show --showformat='${db:Status-Status}\n' $wanted 2>/dev/null) || return
    for each in $states; do [ "$each" = installed ] || return; done
  else
    rpm --query --quiet $wanted
  fi
}

has_all() {
  has_packages || return
  for extra in $extras; do "has_$extra" || return; done
}

# One repository that is down must not keep the others' packages away.
update_apt() { apt-get update -qq || true; }

with_apt() {
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends -o DPkg::Lock::Timeout=300 \
    -o Dpkg::Options::=--force-confdef -o Dpkg::Options::=--force-confold "$@"
}

with_dnf() {
  . /etc/os-release
  if is_true "$packages_from_epel" && [ "$ID" != fedora ]; then
    [ "${VERSION_ID%%.*}" = 8 ] && usual=powertools || usual=crb
    rpm --query --quiet epel-release || dnf install -y -q "$packages_epel_release" || return
    dnf install -y -q --enablerepo="${packages_builder_repo:-$usual}" "$@"
  else
    dnf install -y -q "$@"
  fi
}

install_once() {
  ! is_debian || update_apt
  if ! has_packages; then
    if is_debian; then with_apt $wanted; else with_dnf $wanted; fi || return
  fi
  for extra in $extras; do "has_$extra" || ("install_$extra") || return; done
}

# A new machine is often busy with unattended upgrades, and apt does not wait for the lock on its lists.
install_all() {
  for pause in 0 5 15 25; do
    sleep $pause
    install_once >$state.log 2>&1 && return
  done
  return 1
}

# A virtual or pinned name is never listed as installed, so the installer's own word counts too.
state=/run/muster-install all=$wanted$extras
exec 9>$state.lock
if flock --nonblock 9; then
  ! has_all || exit 0
  if is_true "$is_first_try" || { [ ! -e $state.failed ] && ! holds $state.done "$all"; }; then
    rm -f $state.failed $state.done
    (if install_all 9>&-; then printf '%s\n' "$all" >$state.done; else : >$state.failed; fi) >/dev/null 2>&1 &
  fi
fi
exec 9>&-
flock --wait "$wait_seconds" $state.lock true || exit 75
if holds $state.done "$all" || has_all; then
  echo $all
elif [ -e $state.failed ]; then
  fail "Could not install $(echo $all).$newline$(tail -n 20 $state.log)"
else
  fail "$(echo $all) are not installed, because another setup was installing. Try again."
fi
