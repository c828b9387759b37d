import sys

from hand_pose_ros.cli import main

sys.exit(main())
