"""Keeps the list of what Ansible sends with each of its own modules, from one run to the next.

Each run would parse much of Ansible's library again for each module, which is most of what a short playbook costs.
This is a callback only because Ansible loads those before it forks.
"""
import gc
import hashlib
import marshal
import os
import types

from ansible.executor import module_common
from ansible.plugins.callback import CallbackBase
from ansible.plugins.loader import filter_loader, test_loader

find_files = module_common.recursive_finder
folder = os.path.join(os.path.dirname(os.path.realpath(__file__)), "..", "..", ".cache", "ansible-payloads")


def find_once(name, full_name, source, archive):
    if not full_name.startswith("ansible.modules."):
        return find_files(name, full_name, source, archive)
    kept = os.path.join(folder, f"{os.path.getmtime(module_common.__file__)}-{hashlib.sha256(source).hexdigest()}")
    try:
        with open(kept, "rb") as file:
            files = marshal.loads(file.read())
    except FileNotFoundError:
        files = {}
        find_files(name, full_name, source, types.SimpleNamespace(writestr=files.__setitem__))
        os.makedirs(folder, exist_ok=True)
        with open(f"{kept}.{os.urandom(8).hex()}", "wb") as file:
            marshal.dump(files, file)
        os.rename(file.name, kept)
    for path, content in files.items():
        archive.writestr(path, content)


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "aggregate"
    CALLBACK_NAME = "module_payloads"

    def v2_playbook_on_play_start(self, play):
        # Otherwise each fork loads these, and copies every page that its collector walks through.
        for loader in (filter_loader, test_loader):
            list(loader.all())
        gc.freeze()


# Later releases of Ansible take more arguments, and are left as they are.
if find_files.__code__.co_argcount == 4:
    module_common.recursive_finder = find_once
