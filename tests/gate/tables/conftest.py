import pytest

from rumline_gate.formats.inputs import read_table
from rumline_gate.tables import Spelling


@pytest.fixture
def read(tmp_path):
    def read(content, **spelling):
        path = tmp_path / "runs.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, Spelling(**spelling))

    return read
