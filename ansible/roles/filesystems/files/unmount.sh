# Unmounts the shared file systems that Muster has listed in /etc/fstab, and takes their lines out.
# Settings: entries and kept_paths, the lines and the folders to leave as they are.
[ -e /etc/fstab ] || exit 0
dropped=
while IFS= read -r line; do
  case $line in '#'*) continue ;; *,x-muster' '*) ;; *) continue ;; esac
  folder=${line#* } folder=${folder%% *}
  has_line "$entries" "$line" || has_line "$kept_paths" "$folder" || dropped=$dropped$line$newline
done </etc/fstab

printf %s "$dropped" | while read -r source folder rest; do
  if is_mounted "$folder"; then
    # Without -c, umount asks the server about the folder first. One that is gone would never answer.
    said=$(timeout --signal=KILL 60 umount -c "$folder" 2>&1) ||
      fail "$source could not be unmounted from $folder. ${said:-Its server does not answer.}${newline}Stop the processes that use it, or unmount it yourself."
  fi
  put /etc/fstab "$(grep -vxF "$source $folder $rest" /etc/fstab || true)"
done
