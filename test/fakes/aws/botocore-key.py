"""Prints the access key and token that botocore chooses for each case on the standard input, or null if it finds a fault."""

import json
import os
import sys

import botocore.session

for case in json.load(sys.stdin):
    os.environ.clear()
    os.environ.update(case["env"])
    # Version 2 of the AWS CLI has its own copy of botocore, which differs in this order.
    names = ["AWS_PROFILE", "AWS_DEFAULT_PROFILE"]
    session = botocore.session.Session({"profile": (None, names, None, None)}, profile=case.get("profile"))
    try:
        chosen = session.get_credentials().get_frozen_credentials()
        print(json.dumps(" ".join(filter(None, [chosen.access_key, chosen.token]))))
    except Exception:
        print("null")
