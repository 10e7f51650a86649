find_package(cmocka REQUIRED CONFIG)

file(GLOB unit_tests CONFIGURE_DEPENDS unit/*.c)
foreach(source IN LISTS unit_tests)
  cmake_path(GET source STEM name)
  add_executable(unit-${name} ${source})
  target_link_libraries(unit-${name} PRIVATE gfxc_compiler gfxc_emu ${CMOCKA_LIBRARIES})
  add_test(NAME unit-${name} COMMAND unit-${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endforeach()
