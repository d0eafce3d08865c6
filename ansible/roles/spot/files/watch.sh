# Runs the service muster-spot. Settings: notice_check (empty unless this is a spot machine), program (watch-notice.py),
# spot_metadata_url, node_name.
if [ -z "$notice_check" ] || [ -z "$spot_metadata_url" ]; then
  remove_service muster-spot
  exit 0
fi
printf %s "$spot_metadata_url" | grep -Eqx 'https?://[][A-Za-z0-9.:-]+' ||
  fail 'spot_metadata_url must be an address with no path, such as http://169.254.169.254, or empty.'

file=/usr/local/lib/muster/watch-notice.py
put $file "$program$newline$newline$newline$notice_check$newline$newline${newline}main(is_given_notice)"
run_service muster-spot "Requeue this worker's jobs if the cloud gives it notice" "$(find_python) $file $spot_metadata_url $node_name" $file
