# A recipe for packages/install.sh. Settings: containers_deb_url, containers_deb_sha256.
# Each function runs where `set -e` does not count.
if is_due containers; then
  [ -z "$containers_deb_url" ] || [ -n "$containers_deb_sha256" ] ||
    fail 'containers_deb_url is set without containers_deb_sha256. Set that to the SHA-256 of the package.'
  extras="$extras apptainer"
fi

has_apptainer() { has apptainer; }

# Neither Debian 12 and 13 nor Ubuntu 24.04 has a package of its own.
install_apptainer() {
  . /etc/os-release
  if ! is_debian; then
    packages_from_epel=true
    with_dnf apptainer
  elif [ -n "$containers_deb_url" ]; then
    apptainer_from "$containers_deb_url" "$containers_deb_sha256"
  elif [ "$ID" = ubuntu ]; then
    # Its makers' archive, whose package has the AppArmor profile that 24.04 asks for.
    has add-apt-repository || with_apt software-properties-common || return
    add-apt-repository -y ppa:apptainer/ppa && with_apt apptainer
  else
    [ "$(dpkg --print-architecture)" = amd64 ] ||
      fail "Apptainer's makers build for Debian only on amd64. Use ubuntu-24.04, or set containers_deb_url."
    release=https://github.com/apptainer/apptainer/releases/download/v1.5.5/apptainer_1.5.5
    case ${VERSION_ID-} in
    11 | 12) apptainer_from "${release}_amd64.deb" 25095d3711504b3e8657dbb2e172ef8db9db43c4503d940c9c36b105db8dce77 ;;
    *) apptainer_from "$release-trixie%2B_amd64.deb" 82a6e5ead21d3e19de522a9e0bbeb59958323e316dc9d019a128b0cc8e99d863 ;;
    esac
  fi
}

# Usage: apptainer_from URL SHA256
apptainer_from() {
  has curl || with_apt curl ca-certificates || return
  folder=$(mktemp -d) || return
  trap 'rm -r "$folder"' EXIT
  curl -fsSL --connect-timeout 30 --max-time 900 -o "$folder/apptainer.deb" --url "$1" || return
  sum=$(sha256sum <"$folder/apptainer.deb")
  [ "${sum%% *}" = "$2" ] || fail "Apptainer's package has the SHA-256 ${sum%% *}, and not $2. It was not installed."
  # apt reads it as another user.
  chmod 755 "$folder"
  with_apt "$folder/apptainer.deb"
}
