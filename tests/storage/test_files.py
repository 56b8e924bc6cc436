from concurrent.futures import ThreadPoolExecutor
from queue import Queue

from lexchoice.storage import files


def test_waiting_for_a_lock_is_logged_once(tmp_path, monkeypatch):
    messages, path = Queue(), tmp_path / "entry"
    monkeypatch.setattr(files, "SILENT_WAIT_SECONDS", 0)
    monkeypatch.setattr(files, "log_message", messages.put)

    def read_entry():
        with files.lock_path(path):
            return path.read_text()

    with ThreadPoolExecutor(1) as thread, files.lock_path(path):
        reading = thread.submit(read_entry)
        message = messages.get(timeout=60)
        path.write_text("complete")
    assert message == f"Waiting for another process, which is writing {path}"
    assert reading.result() == "complete"
    assert messages.empty()
