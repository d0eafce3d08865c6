# A recipe for packages/install.sh. Several local disks are striped. Settings: scratch_models.
if has_line "$packages_for" scratch && ! has mdadm; then
  case $(local_disks) in *"$newline"*) want mdadm mdadm ;; esac
fi
