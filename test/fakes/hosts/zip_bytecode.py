"""Keeps the bytecode of what Python imports from a zip file, as it does for other files.

Ansible sends each task as a new zip of much the same sources, and compiling them is most of what a task costs a host.
"""
import _imp
import marshal
import os
import sys
import zipimport

compile_source = zipimport._compile_source


def compile_once(path, source):
    kept = f"/run/zip-bytecode/{os.geteuid()}-{sys.hexversion}-{_imp.source_hash(0, source).hex()}"
    try:
        with open(kept, "rb") as file:
            code = marshal.loads(file.read())
        _imp._fix_co_filename(code, path)
    except FileNotFoundError:
        code = compile_source(path, source)
        with open(f"{kept}.{os.urandom(8).hex()}", "wb") as file:
            marshal.dump(code, file)
        os.rename(file.name, kept)
    return code


zipimport._compile_source = compile_once
