"""Runs the roles' shell scripts on a node, in one exchange and with no Python there.

Muster runs the same scripts without Ansible when a worker joins, in features/setup/join/script.ts.

    muster_script:
      scripts: [time/set-time.sh]   # in roles/time/files, each in a subshell, after functions.sh
      settings: {time_zone: UTC}    # shell variables

A script prints a line for each change, and `@NAME VALUE` for each of the result's `outputs`. The settings travel on
standard input, so no secret among them reaches a command line or a file.
"""

import os
import shlex
from collections.abc import Mapping

from ansible.plugins.action import ActionBase

FOLDER = os.path.dirname(os.path.dirname(os.path.realpath(__file__)))


def read(*path):
    with open(os.path.join(FOLDER, *path), encoding="utf-8") as file:
        return file.read().rstrip("\n")


def lines_of(value):
    """A list gives its items' lines. A map gives `KEY LINE` for each line of each value, and then `--`."""
    if isinstance(value, Mapping):
        return ["%s %s" % (key, line) for key in value for line in lines_of(value[key])] + ["--"]
    if isinstance(value, (list, tuple)):
        return [line for item in value for line in lines_of(item)]
    if isinstance(value, bool):
        return [str(value).lower()]
    return [] if value is None else str(value).rstrip("\n").split("\n")


def compose(scripts, settings):
    variables = {"functions": read("functions.sh"), **settings}
    lines = ["%s=%s" % (name, shlex.quote("\n".join(lines_of(value)))) for name, value in variables.items()]
    bodies = ["(\n%s\n)" % read("roles", script.replace("/", "/files/", 1)) for script in scripts]
    return "\n".join(["{", *lines, 'eval "$functions"', "output begin ''", *bodies, "} </dev/null", ""])


class ActionModule(ActionBase):
    TRANSFERS_FILES = False
    _VALID_ARGS = frozenset(("scripts", "settings"))
    _supports_check_mode = False

    def run(self, tmp=None, task_vars=None):
        result = super().run(tmp, task_vars)
        script = compose(self._task.args["scripts"], self._task.args.get("settings", {}))
        ended = self._low_level_execute_command("sh", in_data=script.encode())
        # What comes before the mark is the login's own output.
        lines = ended["stdout"].partition("@begin \n")[2].splitlines()
        changes = [line for line in lines if line and not line.startswith("@")]
        outputs = dict(line[1:].partition(" ")[::2] for line in lines if line.startswith("@"))
        result.update(changed=bool(changes), changes=changes, outputs=outputs)
        if ended["rc"] != 0:
            result.update(failed=True, msg=ended["stderr"].strip() or "It ended with %d." % ended["rc"])
        return result
