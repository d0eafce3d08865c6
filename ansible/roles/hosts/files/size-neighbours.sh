# By default the kernel keeps 1,024 neighbours, and drops packets to any more. A container may not change that.
file=/etc/sysctl.d/60-muster.conf
limits="net.ipv4.neigh.default.gc_thresh2 = 16384${newline}net.ipv4.neigh.default.gc_thresh3 = 32768"
! holds $file "$limits" || exit 0
put $file "$limits"
sysctl --quiet --load $file 2>/dev/null || true
