"""Tiny data sets in each benchmark's layout, whose frames carry their own numbers."""

import cv2
import numpy as np

from scripted import truth

LENGTH = 40


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def table(rows):
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def images(folder, numbers=range(LENGTH)):
    folder.mkdir(parents=True, exist_ok=True)
    for at, number in enumerate(numbers, 1):
        cv2.imwrite(str(folder / f"{at:08}.png"), np.full((200, 160, 3), number, np.uint8))


def rows(first_pixel):
    return [np.add(truth(n), (first_pixel, first_pixel, 0, 0)) for n in range(LENGTH)]


def corners(x, y, w, h):
    return x + w, y, x, y, x, y + h, x + w, y + h


def flags(*frames):
    return [int(frame in frames) for frame in range(LENGTH)]


def otb(root):
    images(root / "Cat/img")
    write(root / "Cat/groundtruth_rect.txt", table(rows(1)).replace(",", "\t"))
    write(root / "Cat/attrs.txt", "IV, SV")


def vot(root):
    images(root / "Cat/color")
    write(root / "Cat/groundtruth.txt", table(corners(*row) for row in rows(0)))
    write(root / "Cat/occlusion.tag", table(zip(flags(*range(20, 40)))))


def got10k(root):
    images(root / "val/Cat")
    write(root / "val/Cat/groundtruth.txt", table(rows(0)))
    write(root / "val/Cat/absence.label", table(zip(flags(7))))
    write(root / "val/Cat/cover.label", table([8 - 8 * flag] for flag in flags(8)))


def lasot(root):
    images(root / "cats/Cat/img")
    write(root / "cats/Cat/groundtruth.txt", table(rows(1)))
    write(root / "cats/Cat/full_occlusion.txt", table([flags(7)]))
    write(root / "cats/Cat/out_of_view.txt", table([flags(8)]))


def alov(root):
    images(root / "imagedata++/01-Light/01-Light_Cat")
    sparse = [(n + 1, *corners(*rows(1)[n])) for n in range(2, LENGTH, 5)]
    write(root / "annotations/01-Light/01-Light_Cat.ann", table(sparse).replace(",", " "))


def mot(root):
    images(root / "Cat/img1")
    lines = [(n + 1, 4, *row, int(n not in (7, 8)), 1, 1) for n, row in enumerate(rows(1))]
    write(root / "Cat/gt/gt.txt", table(lines))
