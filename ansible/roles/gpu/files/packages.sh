# A recipe for packages/install.sh. Settings: gpu_driver_branch, gpu_kernel_modules, is_baking.
# Each function runs where `set -e` does not count.
if is_due gpu; then
  case $gpu_driver_branch in '' | [1-9][0-9][0-9]) ;; *) fail "gpu_driver_branch is \"$gpu_driver_branch\". Set it to a number such as 580." ;; esac
  case $gpu_kernel_modules in auto | open | proprietary) ;; *) fail "gpu_kernel_modules is \"$gpu_kernel_modules\". Set it to auto, open or proprietary." ;; esac
  eval "$find_gpus"
  if [ "$gpus" -gt 0 ] || is_true "$is_baking"; then extras="$extras nvidia_driver"; fi
fi

# One that is installed for this kernel but does not load is not replaced: load-driver.sh says why it fails.
has_nvidia_driver() {
  has nvidia-smi && { [ -d /sys/module/nvidia ] || modinfo nvidia || modinfo nvidia-current; } >/dev/null 2>&1
}

install_nvidia_driver() {
  . /etc/os-release
  kernel=$(uname -r) branch=${gpu_driver_branch:-580}
  # As in aws or cloud-amd64. The packages that are named after it follow the kernel's upgrades.
  flavour=$(printf '%s\n' "$kernel" | sed -E 's/^[^-]*(-[0-9]+)?-//')
  # The open modules need Turing or later, and Blackwell has no others. Debian's driver is older than Blackwell.
  if [ "$gpu_kernel_modules" = auto ]; then
    if $has_old_gpu || [ "$ID" = debian ]; then gpu_kernel_modules=proprietary; else gpu_kernel_modules=open; fi
  fi
  if [ "$gpu_kernel_modules" = open ]; then open=-open; else open=; fi
  if [ "$ID" = ubuntu ]; then nvidia_on_ubuntu; elif is_debian; then nvidia_on_debian; else nvidia_on_red_hat; fi || return
  has_nvidia_driver || fail "The packages gave kernel $kernel no module. See /var/lib/dkms there, or use a newer image."
}

can_install() { apt-get install --simulate -qq --no-install-recommends "$@" >/dev/null 2>&1; }

nvidia_on_ubuntu() {
  set -- "nvidia-headless-no-dkms-$branch-server$open" "nvidia-utils-$branch-server"
  ! $has_nvswitch || set -- "$@" "nvidia-fabricmanager-$branch"
  # Canonical builds and signs these, but keeps them in step with the driver only for its latest kernels.
  signed=linux-modules-nvidia-$branch-server$open
  if can_install "$@" "$signed-$kernel" "$signed-$flavour"; then
    with_apt "$@" "$signed-$kernel" "$signed-$flavour"
  elif can_install "$@" "$signed-$kernel"; then
    with_apt "$@" "$signed-$kernel"
  elif mokutil --sb-state 2>/dev/null | grep -q 'SecureBoot enabled'; then
    fail "Secure Boot is on, and Ubuntu has no signed $signed for kernel $kernel. Use a newer image, or set gpu_driver_branch."
  else
    with_apt "$@" "nvidia-dkms-$branch-server$open" "linux-headers-$kernel"
  fi
}

nvidia_on_debian() {
  if ! apt-cache show nvidia-kernel-dkms 2>/dev/null | grep -q '^Package:'; then
    # From the image's own mirrors and keys.
    more='contrib non-free non-free-firmware' sources=/etc/apt/sources.list.d
    set -- $sources/*debian.sources
    if [ -e "$1" ]; then
      sed "s/^Components:.*/Components: $more/" "$1" >$sources/muster-non-free.sources
    else
      sed -nE "s/^(deb .*) main( .*)?\$/\\1 $more/p" /etc/apt/sources.list >$sources/muster-non-free.list
    fi
    update_apt
  fi
  can_install "linux-headers-$kernel" || fail "Debian's mirrors have no headers for kernel $kernel. Use a newer image."
  with_apt "linux-headers-$kernel" "linux-headers-$flavour" "nvidia$open-kernel-dkms" nvidia-smi libcuda1
}

nvidia_on_red_hat() {
  release=${VERSION_ID%%.*} packages_from_epel=true
  case $release in 8 | 9 | 10) ;; *) fail "Muster installs no NVIDIA driver on $NAME $VERSION_ID. Use an image that has one, or ubuntu-24.04." ;; esac
  if [ "$(uname -m)" = aarch64 ]; then platform=sbsa; else platform=x86_64; fi
  curl -fsSL --max-time 60 -o "/etc/yum.repos.d/cuda-rhel$release.repo" \
    "https://developer.download.nvidia.com/compute/cuda/repos/rhel$release/$platform/cuda-rhel$release.repo" || return
  # Release 10 has no module streams, and gets the latest branch.
  [ "$release" = 10 ] || dnf module enable -y -q "nvidia-driver:$branch${open:--dkms}" || return
  set -- "kernel-devel-$kernel" nvidia-driver-cuda "kmod-nvidia${open:--latest}-dkms"
  ! $has_nvswitch || set -- "$@" nvidia-fabricmanager
  with_dnf "$@"
}
