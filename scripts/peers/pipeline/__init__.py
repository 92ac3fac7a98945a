"""What a Python user would write in place of arsl: plain, or tuned for speed."""

import os

# OpenVINO and NNCF send usage statistics unless these are set.
os.environ.update(CI="true", NNCF_CI="1")
