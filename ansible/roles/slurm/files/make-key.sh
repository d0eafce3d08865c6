# On the controller. The key that the package made may have been baked into an image, and so be known to other clusters.
# This one is kept with Slurm's state, so that one volume takes both through a rebuild. Settings: cluster_id.
key=/var/spool/slurmctld/muster-$cluster_id.key
umask 077
[ -d "${key%/*}" ] || install -d -m 750 "${key%/*}"
# A cluster that an earlier release set up has its key there.
[ -s "$key" ] || [ ! -s "/etc/munge/${key##*/}" ] || mv "/etc/munge/${key##*/}" "$key"
[ -s "$key" ] || { head -c 128 /dev/urandom >"$key.new" && mv "$key.new" "$key"; }
text=$(base64 -w0 "$key")
output key "$text"
