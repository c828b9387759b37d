#!/usr/bin/env bash
# Builds install/ against the ROS 2 wheels in .venv. `make setup` calls it.
set -euo pipefail
source .venv/bin/activate

# The wheels' CMake files name the Python and numpy headers of the machine that built them.
python_headers=$(python -c 'import sysconfig; print(sysconfig.get_path("include"))')
numpy_headers=$(python -c 'import numpy; print(numpy.get_include())')
sed -i -E "s|(INTERFACE_INCLUDE_DIRECTORIES) \".*numpy.*\"|\1 \"$python_headers;$numpy_headers\"|" \
  .venv/share/*/cmake/*generator_pyExport.cmake

export AMENT_PREFIX_PATH=$VIRTUAL_ENV CMAKE_PREFIX_PATH=$VIRTUAL_ENV
colcon --log-base build/log build --paths . scripts/tf2_msgs --symlink-install \
  --cmake-args --no-warn-unused-cli -Wno-dev -DHAND_POSE_EDITABLE=ON \
  "-DPython3_EXECUTABLE=$VIRTUAL_ENV/bin/python"
