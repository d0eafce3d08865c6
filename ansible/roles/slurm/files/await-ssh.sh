# On the controller, for workers that are booting. Settings: addresses, port, seconds, program (await-ssh.py).
python=$(find_python)
printf '%s\n' "$addresses" | "$python" -c "$program" "$port" "$seconds"
