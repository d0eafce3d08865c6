# A recipe for packages/install.sh: the clients of the types of file system in packages_for.
! has_line "$packages_for" nfs || has mount.nfs || want nfs-common nfs-utils

has_lustre() { has mount.lustre && modinfo lustre >/dev/null 2>&1; }

# From AWS's repositories, which have modules for each kernel.
install_lustre() {
  . /etc/os-release
  site=https://fsx-lustre-client-repo.s3.amazonaws.com keys=https://fsx-lustre-client-repo-public-keys.s3.amazonaws.com
  case $ID in
  amzn) dnf install -y -q lustre-client ;;
  ubuntu)
    key=$(curl --fail --silent --show-error --max-time 60 $keys/fsx-ubuntu-public-key.asc) || return
    put /etc/apt/keyrings/muster-lustre.asc "$key"
    put /etc/apt/sources.list.d/muster-lustre.list "deb [signed-by=/etc/apt/keyrings/muster-lustre.asc] $site/ubuntu $VERSION_CODENAME main"
    update_apt
    with_apt "lustre-client-modules-$(uname -r)" lustre-client-utils
    ;;
  *)
    put /etc/yum.repos.d/muster-lustre.repo "[muster-lustre]
name=Lustre clients for FSx
baseurl=$site/el/$VERSION_ID/\$basearch/
gpgcheck=1
gpgkey=$keys/fsx-rpm-public-key.asc"
    dnf install -y -q kmod-lustre-client lustre-client
    ;;
  esac
}

if has_line "$packages_for" lustre && ! has_lustre; then
  grep -Eqx 'ID="?(amzn|ubuntu|rhel|rocky|almalinux)"?' /etc/os-release ||
    fail "AWS has no Lustre client for $(. /etc/os-release && echo "$NAME"). Use an image that has one, or Ubuntu, Rocky Linux or Amazon Linux."
  extras="$extras lustre"
fi
