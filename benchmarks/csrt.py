"""The peer: csrt.py VIDEO KEYFRAMES THREADS prints OpenCV CSRT's boxes and seconds as JSON.

KEYFRAMES is a JSON list of frames and boxes. From a single one it tracks to the end. Between
several it runs from both ends of each gap, and blends the two by distance.
It runs in an environment of its own, as OpenCV's contrib wheel clashes with Boxtrail's.
"""

import json
import sys
import time
from itertools import pairwise

import cv2
import numpy as np

video, given, threads = sys.argv[1:]
cv2.setNumThreads(int(threads))
capture, frames = cv2.VideoCapture(video), []
while (read := capture.read())[0]:
    frames.append(read[1])
keyframes = json.loads(given)


def track(box: list[float], numbers: range) -> tuple[list[list[float]], float]:
    """The boxes, and when the tracker was ready."""
    tracker = cv2.TrackerCSRT.create()  # type: ignore[attr-defined]
    tracker.init(frames[numbers[0]], [round(value) for value in box])
    boxes, ready = [box], time.perf_counter()
    for number in numbers[1:]:
        found, seen = tracker.update(frames[number])
        boxes.append(seen if found else boxes[-1])
    return boxes, ready


if len(keyframes) == 1:
    boxes, start = track(keyframes[0][1], range(len(frames)))
else:
    boxes, start = [keyframes[0][1]], time.perf_counter()
    for (first, near), (last, far) in pairwise(keyframes):
        if last > first + 1:
            ahead = np.array(track(near, range(first, last))[0][1:])
            back = np.array(track(far, range(last, first, -1))[0][:0:-1])
            share = np.linspace(0, 1, last - first + 1)[1:-1, None]
            boxes += (ahead + (back - ahead) * share).tolist()
        boxes.append(far)
print(json.dumps({"seconds": time.perf_counter() - start, "boxes": boxes}))
