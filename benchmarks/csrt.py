"""The peer: csrt.py VIDEO X Y W H THREADS prints OpenCV CSRT's boxes and seconds as JSON.

It runs in an environment of its own, as OpenCV's contrib wheel clashes with Boxtrail's.
"""

import json
import sys
import time

import cv2

video, *numbers, threads = sys.argv[1:]
cv2.setNumThreads(int(threads))
capture, frames = cv2.VideoCapture(video), []
while (read := capture.read())[0]:
    frames.append(read[1])
first = [round(float(number)) for number in numbers]
tracker = cv2.TrackerCSRT.create()  # type: ignore[attr-defined]
tracker.init(frames[0], first)
boxes, start = [first], time.perf_counter()
for frame in frames[1:]:
    found, box = tracker.update(frame)
    boxes.append(box if found else boxes[-1])
print(json.dumps({"seconds": time.perf_counter() - start, "boxes": boxes}))
