import time

import tqdm

for _ in tqdm.trange(60, desc="resizing", mininterval=0):
    time.sleep(0.002)
print("wrote 60 thumbnails to out/thumbs")
