# Puts the keys on standard input in Muster's part of ~/.ssh/authorized_keys, and keeps the user's own.
set -e
umask 077
cd
mkdir -p .ssh
cd .ssh
touch authorized_keys
wanted=$(sed '/^# BEGIN Muster$/,/^# END Muster$/d' authorized_keys | awk 1; echo '# BEGIN Muster'; cat; echo '# END Muster')
[ "$wanted" != "$(cat authorized_keys)" ] || exit 0
printf '%s\n' "$wanted" >authorized_keys.new
mv authorized_keys.new authorized_keys
echo changed
