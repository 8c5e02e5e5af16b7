"""A process to watch. It does one thing sixty times in about a second and a half."""

import os
import sys
import threading
import time

MEBIBYTE = 1 << 20


def main(habit: str) -> None:
    kept: list[object] = []
    for tick in range(60):
        if habit == "steady" or (habit == "levels" and tick < 15):
            kept.append(b"x" * MEBIBYTE)
        elif habit == "steps" and tick % 10 == 5:
            kept.append(b"x" * 10 * MEBIBYTE)
        elif habit == "handles":
            kept.append(os.open(os.devnull, os.O_RDONLY))
            threading.Thread(target=time.sleep, args=(60,), daemon=True).start()
        time.sleep(0.025)


if __name__ == "__main__":
    main(sys.argv[1])
