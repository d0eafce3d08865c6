# Has the local NVMe disks mounted on /scratch, now and at each boot. Settings: scratch_models, program (muster-scratch.sh).
file=/usr/local/sbin/muster-scratch
if [ -z "$(local_disks)" ]; then
  [ -e $file ] || exit 0
  rm -f $file /etc/muster/scratch-models /etc/systemd/system/muster-scratch.service /etc/systemd/system/multi-user.target.wants/muster-scratch.service
  echo $file
  exit 0
fi

put /etc/muster/scratch-models "$scratch_models"
put_program $file "$program"
! has_systemd || put_unit muster-scratch.service "[Unit]
Description=Mount the local NVMe disks on /scratch
After=local-fs.target
Before=slurmd.service k3s.service

[Service]
Type=oneshot
ExecStart=$file
RemainAfterExit=yes

[Install]
WantedBy=multi-user.target"
$file
