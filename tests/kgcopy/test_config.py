import pytest

from kgcopy import BuildConfig, InputError


@pytest.mark.parametrize("name", ["seed", "sample", "tuning_steps", "shelved_tags"])
def test_a_negative_setting_is_refused(name):
    with pytest.raises(InputError, match=name):
        BuildConfig(**{name: -1})
