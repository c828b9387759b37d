cmake_minimum_required(VERSION 3.20)
project(hand_pose_ros)

option(HAND_POSE_EDITABLE "Leave the Python sources to an editable pip install" OFF)

find_package(ament_cmake REQUIRED)
find_package(ament_cmake_python REQUIRED)
find_package(geometry_msgs REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(std_msgs REQUIRED)

file(GLOB messages CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" msg/*.msg)
rosidl_generate_interfaces(${PROJECT_NAME} ${messages} DEPENDENCIES geometry_msgs std_msgs)

# The generated messages already own this Python package, which rules out
# ament_python_install_package.
ament_get_python_install_dir(site_packages)
set(python_package "${site_packages}/${PROJECT_NAME}")
if(HAND_POSE_EDITABLE)
  # CMake refuses to export numpy's headers from a .venv inside the source tree.
  set(bindings ${PROJECT_NAME}__rosidl_generator_py)
  get_target_property(headers ${bindings} INTERFACE_INCLUDE_DIRECTORIES)
  set_property(TARGET ${bindings} PROPERTY INTERFACE_INCLUDE_DIRECTORIES "$<BUILD_INTERFACE:${headers}>")
  # Without an __init__.py, Python joins the generated messages and the checkout into one package.
  install(CODE "file(REMOVE \"\${CMAKE_INSTALL_PREFIX}/${python_package}/__init__.py\")")
else()
  install(DIRECTORY ${PROJECT_NAME}/ DESTINATION ${python_package} PATTERN __pycache__ EXCLUDE)
  install(DIRECTORY config msg DESTINATION ${python_package}/share)
endif()

function(add_node executable module function)
  set(script "${PROJECT_BINARY_DIR}/nodes/${executable}")
  configure_file(scripts/node.in "${script}" @ONLY)
  install(PROGRAMS "${script}" DESTINATION lib/${PROJECT_NAME})
endfunction()

add_node(stereo_tracker tracker stereo_main)
add_node(rgb_tracker tracker rgb_main)
add_node(play play main)
add_node(teleop teleop main)
add_node(keyboard_deadman deadman_keyboard main)
add_node(joy_deadman deadman_joy main)
add_node(sim sim main)

install(DIRECTORY config launch DESTINATION share/${PROJECT_NAME})

ament_export_dependencies(rosidl_default_runtime)
ament_package()
