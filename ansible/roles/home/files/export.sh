# To the nodes by address, as a subnet may hold strangers. Root is not squashed: Ansible works as root in the login's home.
# Settings: addresses.
exports=$(
  [ ! -e /etc/exports ] || sed '/^# BEGIN Muster$/,/^# END Muster$/d' /etc/exports | awk 1
  echo '# BEGIN Muster'
  for address in $addresses; do echo "/home $address(rw,sync,no_root_squash,no_subtree_check)"; done
  echo '# END Muster'
)
put /etc/exports "$exports"
run_daemon nfs-server
exportfs -ra >&2
