# Settings: node_list, program (muster-nodes.sh).
put_program /usr/local/sbin/muster-nodes "$program"
printf '%s\n' "$node_list" | /usr/local/sbin/muster-nodes take
