import pytest
from streamlit.runtime import media_file_manager, memory_media_file_storage
from streamlit.runtime.media_file_storage import MediaFileStorageError

from markerscope.dashboard.server import downloads


@pytest.fixture
def store(monkeypatch):
    for module, name in [
        (media_file_manager, "MediaFileMetadata"),
        (memory_media_file_storage, "_calculate_file_id"),
    ]:
        monkeypatch.setattr(module, name, getattr(module, name))  # to be put back afterwards
    downloads.repair()
    storage = memory_media_file_storage.MemoryMediaFileStorage("/media")
    manager = media_file_manager.MediaFileManager(storage)
    manager.click = lambda content: manager.execute_deferred(
        manager.add_deferred(lambda: content, "text/csv", "1")
    )
    manager.fetch = lambda address: storage.get_file(address.removeprefix("/media/")).content
    return manager


def test_large_downloads_that_differ_in_one_byte_are_kept_apart(store):
    files = [bytes(1_000_000) + mark + bytes(3_000_000) for mark in (b"a", b"b")]
    addresses = [store.click(content) for content in files]
    assert [store.fetch(address)[1_000_000] for address in addresses] == list(b"ab")


def test_a_download_outlasts_other_visitors_reruns_but_not_its_grace(store, monkeypatch):
    address = store.click(b"mine")
    for _ in range(5):
        store.remove_orphaned_files()
    assert store.fetch(address) == b"mine"

    monkeypatch.setattr(downloads, "GRACE_SECONDS", 0)
    for _ in range(2):
        store.remove_orphaned_files()
    with pytest.raises(MediaFileStorageError):
        store.fetch(address)
