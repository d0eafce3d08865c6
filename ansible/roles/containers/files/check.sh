# Fails unless a user without privileges can run a container. This one has the node's own programs, so nothing is fetched.
folder=$(mktemp -d)
trap 'rm -r --one-file-system "$folder"' EXIT
chmod 755 "$folder"
(cd "$folder" && mkdir -p dev etc proc sys tmp var/tmp && touch etc/passwd etc/group etc/hosts etc/localtime etc/resolv.conf)
binds=
for each in /usr /bin /lib /lib64; do
  [ ! -d $each ] || { mkdir "$folder$each" && binds=$binds,$each; }
done

try_container() {
  said=$(setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups env -i PATH="$PATH" \
    apptainer --silent exec --contain --no-home --bind "${binds#,}" "$folder" /bin/true 2>&1)
}
! try_container || exit 0

# Since 23.10, Ubuntu gives user namespaces only to programs whose profile allows them. The rest stay restricted.
if holds /proc/sys/kernel/apparmor_restrict_unprivileged_userns 1; then
  starter=$(apptainer buildcfg | sed -n 's/^LIBEXECDIR=//p')/apptainer/bin/starter
  put /etc/apparmor.d/apptainer "# Written by Muster.
abi <abi/4.0>,
profile apptainer \"$starter\" flags=(unconfined) {
  userns,
}"
  apparmor_parser --replace /etc/apparmor.d/apptainer
  ! try_container || exit 0
fi
fail "Apptainer cannot run a container for an ordinary user. It needs user namespaces: see \`sysctl user.max_user_namespaces\`.$newline$said"
