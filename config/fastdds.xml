<?xml version="1.0" encoding="UTF-8"?>
<!--
  Fast DDS sends through a 512 KB shared-memory segment, in which one colour image overwrites
  itself. This profile puts a larger one before the built-in transports, and leaves discovery alone.
  The segment belongs to the sender, so give the profile to the camera's driver: docs/nodes.md.
-->
<profiles xmlns="http://www.eprosima.com">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>room_for_images</transport_id>
      <type>SHM</type>
      <segment_size>16777216</segment_size>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="hand_pose_ros" is_default_profile="true">
    <rtps>
      <userTransports>
        <transport_id>room_for_images</transport_id>
      </userTransports>
    </rtps>
  </participant>
</profiles>
