import numpy  # noqa: F401 (it loads the BLAS)
import pytest

from warehouse.blas import _libraries, one_blas_thread


def threads():
    return {library["num_threads"] for library in _libraries().info()}


@pytest.mark.skipif(not threads(), reason="NumPy has no OpenBLAS here")
def test_the_limit_lasts_until_the_last_user_is_done_in_any_order():
    with _libraries().limit(limits=2):
        first, second = one_blas_thread(), one_blas_thread()
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert threads() == {1}
        second.__exit__(None, None, None)
        assert threads() == {2}
