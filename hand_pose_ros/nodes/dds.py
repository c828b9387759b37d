"""DDS settings, which must be in the environment before ROS starts."""

import os

from hand_pose_ros.resources import CONFIG


def keep_on_this_machine() -> None:
    """Put this process and its children in a ROS domain of their own, closed to the network."""
    for name in ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER"):
        os.environ.pop(name, None)
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    # Domains above 101 reach into Linux's ephemeral ports; robots mostly use low ones.
    free = [domain for domain in range(50, 102) if str(domain) != os.environ.get("ROS_DOMAIN_ID")]
    os.environ["ROS_DOMAIN_ID"] = str(free[os.getpid() % len(free)])


def prefer_shipped_profile() -> None:
    """Give Fast DDS room for large images, unless the user has a profile."""
    old, new = "FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE"
    if not os.environ.keys() & {old, new}:
        name = old if os.environ.get("ROS_DISTRO") == "jazzy" else new
        os.environ[name] = str(CONFIG / "fastdds.xml")
