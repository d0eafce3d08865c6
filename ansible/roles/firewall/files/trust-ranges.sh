# srun listens on ports of its own choosing, so no list of ports would do. The cloud's firewall still applies.
# Settings: ranges.
! is_debian && has firewall-cmd && firewall-cmd --state >/dev/null 2>&1 || exit 0
for range in $ranges; do
  for scope in --permanent ''; do
    firewall-cmd $scope --zone=trusted --query-source="$range" >/dev/null || firewall-cmd $scope --zone=trusted --add-source="$range"
  done
done
