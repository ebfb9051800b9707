import numba
import pytest

from clustevo.kit.compiled import kernel


def double(number):
    return 2 * number


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    kernel(double)(1)
    return tmp_path


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
def test_an_empty_cache_file_is_made_again(cache, pattern):
    [path] = cache.rglob(pattern)
    path.write_bytes(b"")
    assert kernel(double)(2) == 4
    again = kernel(double)
    assert (again(3), len(again.stats.cache_hits)) == (6, 1)


def test_a_cache_file_that_cannot_be_replaced_is_passed_over(cache):
    [path] = cache.rglob("*.nbi")
    path.unlink()
    path.mkdir()
    assert kernel(double)(2) == 4


def test_a_kernel_runs_with_the_compiler_off(monkeypatch):
    monkeypatch.setattr(numba.config, "DISABLE_JIT", True)
    assert kernel(double)(2) == 4
