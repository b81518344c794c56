import threading
import weakref

import phantom
import psutil
import pytest
from shared_data import DATA, needs_data
from small_projects import write_picture

from medreview.evidence.rules import rules_folder
from medreview.viewing.image_cache import ImageCache, ImageRequest

PICTURE_BYTES = 200 * 160


@pytest.fixture
def cache():
    arrived = threading.Semaphore(0)
    cache = ImageCache(arrived.release, limit_bytes=5 * PICTURE_BYTES)

    def finish():
        while not cache.is_idle:
            assert arrived.acquire(timeout=60)

    cache.finish = finish
    yield cache
    cache.close()


@pytest.fixture
def requests(tmp_path):
    return [ImageRequest(str(tmp_path / write_picture(tmp_path / f"{n}.png", n)["path"])) for n in range(12)]


def test_the_next_image_is_prefetched_and_memory_stays_under_the_limit(cache, requests):
    for n in range(11):
        cache.want(requests[n : n + 1], requests[n + 1 :])
        cache.finish()
        assert [cache.get(each).image.pixels.max() for each in requests[n : n + 2]] == [n, n + 1]
        assert cache.held_bytes <= 5 * PICTURE_BYTES
    assert cache.get(requests[0]) is None


def test_closing_lets_go_of_the_images(cache, requests):
    cache.want(requests[:1])
    cache.finish()
    image = weakref.ref(cache.get(requests[0]).image)
    assert image() is not None
    cache.close()
    assert image() is None


def test_a_crashed_loader_is_replaced(cache, requests):
    cache.want([], requests[:1])
    cache.finish()
    psutil.Process(cache._processes[0]._process.pid).kill()
    cache.want([], requests[1:3])
    cache.finish()
    assert [cache.get(each).image.pixels.max() for each in requests[1:3]] == [1, 2]


def test_a_missing_mask_leaves_the_image_with_a_warning(cache, requests):
    request = ImageRequest(requests[3].path, masks=(("lung", "nowhere.png", None),))
    cache.want([request])
    cache.finish()
    assert cache.get(request).image is not None
    assert cache.get(request).warnings == ["Mask lung: nowhere.png was not found."]


def test_two_samples_with_different_mask_lists_share_what_they_have_in_common(cache, requests):
    scan, liver, tumor = (each.path for each in requests[1:4])
    first = ImageRequest(scan, masks=(("liver", liver, None),))
    second = ImageRequest(scan, masks=(("tumor", tumor, None), ("liver", liver, None), ("cyst", liver, None)))
    cache.limit_bytes = 100 * PICTURE_BYTES
    loaded = []
    for request in (first, second):
        cache.want([request])
        cache.finish()
        loaded.append(cache.get(request))
    assert loaded[0].image is loaded[1].image
    assert loaded[0].structures[0] is loaded[1].structures[1]
    assert loaded[0].structures[0].voxels is loaded[1].structures[2].voxels
    assert [len(each.lesions) for each in loaded[1].structures] == [1, 0, 1]


def test_a_lesion_mask_shows_although_the_users_rules_are_broken(cache, requests):
    rules_folder().mkdir(parents=True)
    (rules_folder() / "ct.toml").write_text("[counting")
    volume = phantom.write_nifti(rules_folder() / "cube.nii", mask=True)
    request = ImageRequest(str(volume), masks=(("tumor", str(volume), None),))
    cache.want([request])
    cache.finish()
    assert [each.name for each in cache.get(request).structures] == ["tumor"]
    assert "ct.toml cannot be used" in cache.get(request).warnings[0]


@needs_data
def test_a_real_brats_map_gets_its_names(cache):
    folder = DATA / "imaging/mri/glioma_4_sequences"
    request = ImageRequest(str(folder / "t1.nii.gz"), masks=(("tumour", str(folder / "seg.nii.gz"), None),))
    cache.want([request])
    cache.finish()
    assert [(each.label, each.name, each.mask) for each in cache.get(request).structures] == [
        (1, "necrotic or non-enhancing core", "tumour"),
        (2, "edema", "tumour"),
        (4, "enhancing tumor", "tumour"),
    ]
