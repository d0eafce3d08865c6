# Puts the lines on standard input at the top of /etc/hosts. It prints what it has changed.
# With `manage_etc_hosts: true` in the user data, cloud-init writes that file from a template at each boot, so those get them too.
set -eu
block=$(echo '# BEGIN Muster' && awk NF && echo '# END Muster')
for file in /etc/hosts /etc/cloud/templates/hosts.debian.tmpl /etc/cloud/templates/hosts.redhat.tmpl; do
  [ -e "$file" ] || continue
  # A template's first line names its language, and those with placeholders would put the host's name on loopback.
  [ "$file" = /etc/hosts ] && header=0 || header=1
  rest=$(tail -n +$((header + 1)) "$file" | sed -E '/^# BEGIN Muster$/,/^# END Muster$/d; /^(127\.|::1).*[{]/d')
  wanted=$(head -n $header "$file" && printf '%s\n' "$block" "$rest")
  [ "$wanted" != "$(cat "$file")" ] || continue
  cp -a "$file" "$file.muster"
  printf '%s\n' "$wanted" >"$file.muster"
  mv "$file.muster" "$file"
  echo "$file"
done
