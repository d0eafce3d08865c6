# Gives logins and batch scripts the command `module`, and a module for Open MPI.
if is_debian; then
  modules=/etc/lmod/modules profile=/etc/profile.d/lmod.sh programs=/usr/bin paths=
else
  modules=/etc/modulefiles profile=/etc/profile.d/modules.sh programs=/usr/lib64/openmpi/bin
  paths="${newline}prepend-path PATH $programs${newline}prepend-path LD_LIBRARY_PATH /usr/lib64/openmpi/lib"
  put /etc/profile.d/muster-mpi.sh "# Written by Muster.${newline}case :\$PATH: in *:$programs:*) ;; *) PATH=\$PATH:$programs ;; esac"
fi

put $modules/openmpi "#%Module
# Written by Muster.
module-whatis {Open MPI, from the distribution}
setenv MPICC $programs/mpicc
setenv MPICXX $programs/mpicxx
setenv MPIFC $programs/mpifort$paths"

put /etc/muster/modules.bash "# Written by Muster. Lmod's own file reads unset variables, which bash -u refuses.
if ! declare -F module >/dev/null; then
  muster_options=\${-//[^eu]/}
  set +eu
  . $profile
  BASH_ENV=/etc/muster/modules.bash
  [ -z \"\$muster_options\" ] || set \"-\$muster_options\"
  unset muster_options
fi"

# A job inherits `module` from a login shell, but not from `ssh NODE sbatch`. slurm/configure.sh names this program.
put /etc/muster/task-prolog "#!/bin/sh
# Written by Muster. Slurm sets what this prints in each task's environment.
[ -n \"\$BASH_ENV\" ] || echo export BASH_ENV=/etc/muster/modules.bash" 755
