[ -e /usr/local/sbin/muster-firewall ] || exit 0
/usr/local/sbin/muster-firewall remove
echo firewall=changed
