# Settings: key, in base64.
file=/etc/munge/munge.key
if [ ! -e $file ] || [ "$(base64 -w0 $file)" != "$key" ]; then
  (umask 077 && printf %s "$key" | base64 -d >$file.new)
  chown munge:munge $file.new
  mv $file.new $file
  echo $file
fi
