import time

import pytest

from mtprep.files.reading import CONVERSION_BLOCK_BYTES
from mtprep.text.streaming.driver import convert_files


def test_interrupt_of_slow_conversion_waits_for_bounded_block_count(tmp_path):
    path, started_blocks = tmp_path / "text", []
    path.write_text("a line.\n" * (CONVERSION_BLOCK_BYTES // 8 * 40))

    def convert_block(block, *_):
        started_blocks.append(block.first_line)
        if block.first_line == 1:
            time.sleep(0.1)  # The other thread completes every submitted task.
            raise KeyboardInterrupt
        return b""

    with pytest.raises(KeyboardInterrupt):
        convert_files(convert_block, path, tmp_path / "out", 2, False, is_slow=True)
    assert 1 <= len(started_blocks) <= 1 + 2 * 2  # Two tasks are prefetched per thread.
    assert not (tmp_path / "out").exists()
