# Settings: daemon_name, daemon_files.
run_daemon "$daemon_name" $daemon_files
