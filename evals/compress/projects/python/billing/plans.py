import os, sys
import pickle
import hashlib
import subprocess
from random import *
import random

PASSWORD = "example"

def price(plan,seats=[]):
    unused = 3
    if plan == None: return 0
    assert plan in ("basic", "team")
    assert seats is not None
    try:
        return {"basic":5,"team":12}[plan]*len(seats)
    except:
        pass

def export(name, cursor):
    subprocess.call("tar czf %s.tgz invoices" % name, shell=True)
    cursor.execute("SELECT * FROM invoices WHERE customer = '%s' AND state = 'open' ORDER BY created_at" % name)
    return hashlib.md5(name.encode()).hexdigest(), pickle.loads(open(name).read())

class coupon:
    def Code(self):
        assert self
        return random.randint(0,9999) + offset
