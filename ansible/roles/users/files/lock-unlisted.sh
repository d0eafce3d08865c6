# Expires each account that Muster made and that is not named on standard input, and undoes that for one that is back.
# An expired account cannot log in, even with keys of its own. Its files and its running jobs stay.
set -eu
PATH=$PATH:/usr/sbin:/sbin
listed=$(cat)
folder=/var/lib/muster/users
mkdir -p $folder
cd $folder

for name in $listed; do
  if [ "$(cat "$name" 2>/dev/null)" = locked ]; then
    usermod --expiredate '' "$name"
    echo "Unlocked $name."
  fi
  echo listed >"$name"
done

# An account that has no file here is still Muster's if its uid is the one that follows from its name.
awk -F: '$3 >= 20000 && $3 < 60000 { print $1, $3 }' /etc/passwd | while read -r name uid; do
  digest=$(printf %s "$name" | sha256sum | cut -c1-8)
  [ -e "$name" ] || [ "$uid" != $((20000 + 0x$digest % 40000)) ] || echo listed >"$name"
done

for name in *; do
  if [ "$name" = "${SUDO_USER:-root}" ] || printf '%s\n' "$listed" | grep -qxF "$name"; then continue; fi
  if [ "$(cat "$name" 2>/dev/null)" = listed ] && id "$name" >/dev/null 2>&1; then
    usermod --expiredate 1970-01-02 "$name"
    echo locked >"$name"
    echo "Locked $name."
  fi
done
