# Usage: fetch-k3s PROGRAM RELEASE FILE CHECKSUMS [SHA256]. It exits with 3 if the download is not the right one.
# Ansible's get_url cannot speak HTTPS on Python 3.12 before ansible-core 2.16.
set -eu
program=$1 release=$2 file=$3 checksums=$4 wanted=${5-}
fetch() { curl --fail --silent --show-error --location --connect-timeout 60 --speed-limit 1 --speed-time 60 "$release/$1"; }

if [ -z "$wanted" ]; then
  list=$(fetch "$checksums")
  wanted=$(printf '%s\n' "$list" | awk -v file="$file" '$2 == file { print $1 }')
fi
trap 'rm -f "$program.new"' EXIT
fetch "$file" >"$program.new"
if ! echo "$wanted  $program.new" | sha256sum --check --status; then
  echo "$release/$file does not match its checksum, and was not installed." >&2
  exit 3
fi
chmod 755 "$program.new"
mv "$program.new" "$program"
