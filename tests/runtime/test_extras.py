import pytest

from downdip.runtime.errors import InputError
from downdip.runtime.extras import require_extra


def test_only_the_missing_modules_are_named_with_the_remedy():
    require_extra("train", "Fitting", "json")
    message = r'Fitting needs the train extra \(missing: absent\). Run: pip install "\.\[train\]"'
    with pytest.raises(InputError, match=message):
        require_extra("train", "Fitting", "json", "absent")
