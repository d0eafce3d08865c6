# Adds AWS's repository of Lustre clients, on a node that has no client. Settings: packages_for.
has_line "$packages_for" lustre && ! has mount.lustre || exit 0
. /etc/os-release
site=https://fsx-lustre-client-repo.s3.amazonaws.com keys=https://fsx-lustre-client-repo-public-keys.s3.amazonaws.com
case $ID in
amzn) ;;
ubuntu)
  key=$(curl --fail --silent --show-error --retry 3 --max-time 60 $keys/fsx-ubuntu-public-key.asc)
  put /etc/apt/keyrings/muster-lustre.asc "$key"
  put /etc/apt/sources.list.d/muster-lustre.list "deb [signed-by=/etc/apt/keyrings/muster-lustre.asc] $site/ubuntu $VERSION_CODENAME main"
  ;;
rhel | rocky | almalinux)
  # Each minor release has its own kernel, and so its own modules.
  put /etc/yum.repos.d/muster-lustre.repo "[muster-lustre]
name=Lustre clients for FSx
baseurl=$site/el/$VERSION_ID/\$basearch/
gpgcheck=1
gpgkey=$keys/fsx-rpm-public-key.asc"
  ;;
*) fail "AWS has no Lustre client for $NAME. Use an image that has one, or one of Ubuntu, Rocky Linux or Amazon Linux." ;;
esac
