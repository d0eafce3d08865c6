# Lets sshd read keys from NFS under SELinux.
has selinuxenabled && selinuxenabled || exit 0
[ "$(getsebool use_nfs_home_dirs)" != 'use_nfs_home_dirs --> on' ] || exit 0
setsebool -P use_nfs_home_dirs on
echo use_nfs_home_dirs
