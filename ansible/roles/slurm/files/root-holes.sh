# Fails if an installed package of Slurm or munge has a known hole by which a user can become root. Settings: users.
# A hole is mended by the makers' release, by a backport that is listed here, or if the package's changelog names it.
holes=

if is_debian; then
  version_of() { dpkg-query --show --showformat='${db:Status-Status} ${Version}\n' "$1" 2>/dev/null | sed -n 's/^installed //p'; }
  changelog_of() { gzip -cd "/usr/share/doc/$1/changelog.Debian.gz" 2>/dev/null; }
  is_backport() { [ "${1%-*}" = "${2%-*}" ] && dpkg --compare-versions "$1" ge "$2"; }
  daemons='slurmctld slurmd'
else
  version_of() { ! rpm --query --quiet "$1" || rpm --query --queryformat '%{VERSION}-%{RELEASE}\n' "$1"; }
  changelog_of() { rpm --query --changelog "$1"; }
  is_backport() { false; }
  daemons='slurm-slurmctld slurm-slurmd'
fi
is_before() { [ "$1" != "$2" ] && printf '%s\n' "$1" "$2" | sort -CV; }

# Usage: hole CVE 'FIRST:FIXED...' BACKPORT... The makers' releases from FIRST up to FIXED have it.
hole() {
  cve=$1 ranges=$2
  shift 2
  for backport; do ! is_backport "$version" "$backport" || return 0; done
  for range in $ranges; do
    if ! is_before "$release" "${range%:*}" && is_before "$release" "${range#*:}"; then
      changelog_of "$package" | grep -qwF "$cve" || found="${found:+$found, }$cve"
    fi
  done
}

for package in $daemons munge; do
  version=$(version_of "$package")
  [ -n "$version" ] || continue
  release=$(printf '%s\n' "${version#*:}" | sed -E 's/.*really//; s/[^0-9.].*//')
  found=
  if [ "$package" = munge ]; then
    hole CVE-2026-25506 0:0.5.18 0.5.15-2+deb12u1 0.5.15-4ubuntu0.1
  else
    for cve in CVE-2022-29500 CVE-2022-29501; do
      hole $cve '0:20.11.9 21.08:21.08.8' 19.05.5-1ubuntu0.1~esm2 20.11.7+really20.11.4-2+deb11u1 21.08.5-2ubuntu1+esm1
    done
    hole CVE-2023-41914 '0:22.05.10 23.02:23.02.6' 22.05.8-4+deb12u1
    hole CVE-2023-49935 '23.02:23.02.7 23.11:23.11.1'
  fi
  [ -z "$found" ] || holes="${holes:+$holes and }$package $version ($found)"
done

[ -z "$holes" ] || fail "$users could become root through $holes.
Upgrade to patched packages on this node, use an image such as ubuntu-24.04, or give those users \`sudo: true\`."
