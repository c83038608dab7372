"""A script that zeroes the unused middle of each page of a SQLite file.

`secure_delete` zeroes a row when it is deleted, but not the copies that it left behind when pages were rebalanced.
They lie between a page's cell pointers and its cells, where SQLite never reads. VACUUM would rewrite the whole file.
"""

import os
import sys

HEADER_BYTES = {2: 12, 5: 12, 10: 8, 13: 8}
"""By the first byte of a b-tree page. Other pages start with a page number, whose first byte is 0 below 256 GB."""


def zero_gaps(path: str) -> None:
    with open(path, "r+b", buffering=0) as file:
        size = int.from_bytes(file.read(18)[16:])
        for offset in range(size, os.fstat(file.fileno()).st_size, size):  # the first page holds only the schema
            file.seek(offset)
            if header := HEADER_BYTES.get((head := file.read(8))[0]):
                start, end = header + 2 * int.from_bytes(head[3:5]), int.from_bytes(head[5:7])
                file.seek(offset + start)
                if start < end <= size and file.read(end - start) != (zeros := bytes(end - start)):
                    file.seek(offset + start)
                    file.write(zeros)
        os.fsync(file.fileno())


if __name__ == "__main__":
    zero_gaps(sys.argv[1])
