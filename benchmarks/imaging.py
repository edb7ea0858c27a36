"""CPU time and memory for imaging and stamping mail: `python -m benchmarks.imaging FOLDER [COUNT]`."""

import resource
import sys
import time
from itertools import cycle, islice
from pathlib import Path

from apps.ingest.core.readers.mail import read_message
from apps.productions.core.imaging.imager import image
from apps.productions.core.imaging.source import Source
from apps.productions.core.imaging.stamping import stamp


def main(folder: Path, count: int) -> None:
    """FOLDER has a message in each file. They are gone through again if there are too few."""
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    seconds, pages = 0.0, 0
    for done, path in enumerate(islice(cycle(paths), count), 1):
        mail = read_message(path.read_bytes()).content
        header = (("From", mail.sender), ("To", mail.to), ("Date", str(mail.date)), ("Subject", mail.subject))
        start = time.process_time()
        imaged = image(Source(mail.text, header))
        stamp(imaged.pdf, [f"ABC{pages + page:07}" for page in range(imaged.page_count)], "CONFIDENTIAL")
        seconds, pages = seconds + time.process_time() - start, pages + imaged.page_count
        if done % max(count // 4, 1) == 0:
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
            print(f"{done:,} messages, {pages:,} pages: {1000 * seconds / pages:.1f} ms of CPU a page, peak {peak} MB")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 10_000)
