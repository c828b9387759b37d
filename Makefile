# Everything here works on a fresh clone without ROS: docs/install.md.
SHELL := bash
.DELETE_ON_ERROR:
.PHONY: setup build test demo teleop-demo benchmark

INPUT ?= demo
VIDEO ?= out/demo.mp4
# It is tried, not looked for: a version manager's stub may be on the path and not work here.
UV := $(shell uv --version &>/dev/null && echo uv || echo .tools/bin/uv)

# A sourced ROS installation must not mix with the wheels.
unexport AMENT_PREFIX_PATH CMAKE_PREFIX_PATH COLCON_PREFIX_PATH LD_LIBRARY_PATH PYTHONPATH
unexport RMW_IMPLEMENTATION VIRTUAL_ENV _ROS_WHEELS_BOOTSTRAP_COMPLETE
# uv compiles no bytecode, and without it each start takes twice as long.
unexport PYTHONDONTWRITEBYTECODE
SOURCED := source .venv/bin/activate && source install/setup.bash &&
INSTALL := $(UV) pip install --python .venv

setup: build/.warm
build: install/.built

test: setup
	.venv/bin/ruff check
	.venv/bin/ruff format --check
	.venv/bin/mypy
	$(SOURCED) pytest $(ARGS)

demo: setup
	@$(SOURCED) python -m hand_pose_ros.nodes.demo "$$INPUT" --video "$$VIDEO"
export INPUT VIDEO

teleop-demo: setup
	mkdir -p out
	$(SOURCED) python -m benchmarks.pick_and_place --video out/pick_and_place.mp4

benchmark: setup
	$(INSTALL) --group benchmark
	$(SOURCED) python -m benchmarks $(ARGS)

# From /, because a version manager's python3 follows .python-version, which may not be installed.
.tools/bin/uv:
	cd / && python3 -m pip install --quiet --target "$(CURDIR)/.tools" uv

.venv/pyvenv.cfg: | $(filter .tools/%,$(UV))
	$(UV) venv --quiet

.venv/.installed: pyproject.toml .venv/pyvenv.cfg | $(filter .tools/%,$(UV))
	$(INSTALL) --editable '.[sim,training]' --group ros --group dev
	touch $@

# Files are installed as links, so only a folder's list of files matters.
install/.built: .venv/.installed CMakeLists.txt package.xml scripts/build.sh scripts/node.in \
		$(wildcard msg/*) $(shell find config launch msg -type d)
	scripts/build.sh
	touch $@

# Compiles everything that a node would on its first start.
build/.warm: install/.built
	rm -f build/warm-up.jsonl
	.venv/bin/hand-pose track demo --out build/warm-up.jsonl
	$(SOURCED) python -c 'from hand_pose_ros.nodes import play, teleop, tracker'
	touch $@
