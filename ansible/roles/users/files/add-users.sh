# Makes the accounts of users_accounts, and locks those that have left it. Other settings: has_homes.
login=${SUDO_USER:-root}

# Calls a function for each account, with name, uid, shell, sudo and keys set.
for_each_account() {
  name= uid= shell= sudo= keys= unknown=
  while read -r key value; do
    case $key in
    '') ;;
    name) name=${name:+$name }$value ;;
    uid) uid=$value ;;
    shell) shell=$value ;;
    sudo) sudo=$value ;;
    ssh_keys) keys=${keys:+$keys$newline}$value ;;
    --) "$1" </dev/null; name= uid= shell= sudo= keys= unknown= ;;
    *) unknown="$key${value:+: $value}" ;;
    esac
  done <<END
$users_accounts
END
  [ -z "$unknown" ] || "$1"
}

check() {
  case $name in '' | [!a-z_]* | *[!a-z0-9_.-]* | root | "$login") fault="is named \"$name\"" ;; *) fault= ;; esac
  [ ${#name} -le 32 ] || fault="has a name of over 32 characters, $name"
  case $uid in *[!0-9]*) fault="has the uid \"$uid\"" ;; esac
  [ -z "$unknown" ] || fault="has \"$unknown\""
  [ -z "$fault" ] ||
    fail "Each of users_accounts needs a name in lower case, other than root and the login user, and may have uid, ssh_keys, sudo and shell. One $fault."
  names=$names$name$newline
  ! is_true "$sudo" || sudoers="$sudoers$newline$name ALL=(ALL) NOPASSWD: ALL"
}

# A uid that follows from the name is the same on every node, whatever the list's order and whenever the node came.
derive_uid() {
  digest=$(printf %s "$1" | sha256sum)
  echo $((20000 + 0x${digest%"${digest#????????}"} % 40000))
}

add() {
  uid=${uid:-$(derive_uid "$name")} shell=${shell:-/bin/bash}
  case $(getent group "$name") in
  "$name":*:"$uid":*) ;;
  '') groupadd --gid "$uid" "$name" ;;
  *) groupmod --gid "$uid" "$name" ;;
  esac
  set -- --uid "$uid" --gid "$name" --shell "$shell" --home "/home/$name"
  is_true "$has_homes" && home=--create-home || home=--no-create-home
  case $(getent passwd "$name") in
  "$name":*:"$uid:$uid":*:"/home/$name:$shell") ;;
  # No password, but not locked either, which would make sshd refuse keys.
  '') useradd "$@" $home --password '*' "$name" >&2; echo "$name" ;;
  *) usermod "$@" "$name" >&2; echo "$name" ;;
  esac
  is_true "$has_homes" || return 0
  [ -d "/home/$name" ] || mkhomedir_helper "$name"
  # As the user, since a link in their home could lead root anywhere. Their own keys stay.
  printf '%s\n' "$keys" | runuser -u "$name" -- sh -ec 'umask 077
    mkdir -p "$0"
    cd "$0"
    : >>authorized_keys
    wanted=$(sed "/^# BEGIN Muster$/,/^# END Muster$/d" authorized_keys | awk 1; echo "# BEGIN Muster"; awk NF; echo "# END Muster")
    [ "$wanted" != "$(cat authorized_keys)" ] || exit 0
    printf "%s\n" "$wanted" >authorized_keys.new
    mv authorized_keys.new authorized_keys
    echo "$0"' "/home/$name/.ssh"
}

# An expired account cannot log in, even with keys of its own. Its files and its running jobs stay.
lock_unlisted() {
  [ -d /var/lib/muster/users ] || mkdir -p /var/lib/muster/users
  cd /var/lib/muster/users
  # An account that has no file here is still Muster's if its uid is the one that follows from its name.
  while IFS=: read -r name _ uid _; do
    case $uid in [2-5]????) [ -e "$name" ] || has_line "$names" "$name" || [ "$uid" != "$(derive_uid "$name")" ] || echo listed >"$name" ;; esac
  done </etc/passwd
  for name in *; do
    [ -f "$name" ] && [ "$name" != "$login" ] || continue
    read -r state <"$name" || state=
    if has_line "$names" "$name"; then
      [ "$state" != locked ] || { usermod --expiredate '' "$name"; echo "Unlocked $name."; }
    elif [ "$state" = listed ] && id "$name" >/dev/null 2>&1; then
      usermod --expiredate 1970-01-02 "$name"
      echo locked >"$name"
      echo "Locked $name."
    fi
  done
}

names= sudoers='# Written by Muster from users_accounts.'
for_each_account check
for_each_account add
lock_unlisted
for name in $names; do echo listed >"$name"; done

# The names have been checked, so sudo can read the file.
file=/etc/sudoers.d/muster-users
if [ -n "$names" ]; then
  put $file "$sudoers" 440
elif [ -e $file ]; then
  rm $file
  echo $file
fi
