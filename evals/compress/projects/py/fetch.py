import socket

import requests

# A port of this script's own, on which nothing listens.
own = socket.socket()
own.bind(("127.0.0.1", 0))
session = requests.Session()
session.trust_env = False
session.get("http://127.0.0.1:%d/orders" % own.getsockname()[1])
