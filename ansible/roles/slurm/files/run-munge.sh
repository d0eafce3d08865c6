run_daemon munge /etc/munge/munge.key
