cmake_minimum_required(VERSION 3.20)
project(gfxc VERSION 0.1.0 LANGUAGES C)

option(BUILD_TESTING "Build the tests, which need cmocka, lit and LLVM's tools" OFF)
option(GFXC_LTO "Optimise across files" ON)
option(GFXC_STATIC "Link gfxc statically, which halves the time it takes to start" ON)
option(GFXC_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "The kind of build" FORCE)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION ${GFXC_LTO})
# MAKEFLAGS names a job server that make has closed, and on which gcc's LTO would spin.
set(CMAKE_C_LINKER_LAUNCHER ${CMAKE_COMMAND} -E env --unset=MAKEFLAGS)

# Constant folding and the emulator need each float operation rounded as it is written.
add_compile_options(-ffp-contract=off)
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wno-missing-field-initializers)
if(GFXC_SANITIZE)
  add_compile_options(-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()
include_directories(include src ${PROJECT_BINARY_DIR}/generated)

# A library of every C file in the given folders of src/ and below. The commands, the tests and
# libgfxc all link these same objects.
function(add_part name)
  list(TRANSFORM ARGN REPLACE "(.+)" "src/\\1/*.c")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${ARGN})
  add_library(${name} STATIC ${sources})
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
endfunction()

add_part(gfxc_base base)
add_part(gfxc_isa isa)
add_part(gfxc_emu emu)
add_part(gfxc_compiler ir analysis read rewrite opt lower legalize combine mir select schedule
                       regalloc inline_asm finish object assembler linker driver)
target_link_libraries(gfxc_base PUBLIC m)
target_link_libraries(gfxc_isa PUBLIC gfxc_base)
target_link_libraries(gfxc_emu PUBLIC gfxc_isa pthread)
if(NOT GFXC_SANITIZE)
  target_compile_options(gfxc_emu PRIVATE -O3) # at which its loops over lanes vectorise
  # Its products are exact, so fusing them changes no bit.
  set_source_files_properties(src/emu/execute/matrix.c PROPERTIES COMPILE_OPTIONS -ffp-contract=fast)
  foreach(part base isa compiler)
    target_compile_options(gfxc_${part} PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O3>)
  endforeach()
endif()
target_link_libraries(gfxc_compiler PUBLIC gfxc_isa pthread)

# Each src/FOLDER/NAME.rules becomes generated/FOLDER/NAME.inc.
file(GLOB rule_tool_sources CONFIGURE_DEPENDS tools/rules/*.c)
add_executable(gfxc-rules ${rule_tool_sources})
target_link_libraries(gfxc-rules PRIVATE gfxc_base)
file(GLOB_RECURSE rule_files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/src src/*.rules)
foreach(rules IN LISTS rule_files)
  string(REGEX REPLACE "rules$" "inc" matcher ${PROJECT_BINARY_DIR}/generated/${rules})
  cmake_path(GET matcher PARENT_PATH folder)
  file(MAKE_DIRECTORY ${folder})
  add_custom_command(OUTPUT ${matcher}
                     COMMAND gfxc-rules ${PROJECT_SOURCE_DIR}/src/${rules} ${matcher}
                     DEPENDS gfxc-rules src/${rules} src/ir/ops.def src/ir/legal_ops.def)
  list(APPEND matchers ${matcher})
endforeach()
add_custom_target(gfxc_matchers DEPENDS ${matchers})
add_dependencies(gfxc_compiler gfxc_matchers)

# A command is tools/NAME.c, with any C files in tools/NAME/, and those in tools/files/.
function(add_command name library)
  file(GLOB sources CONFIGURE_DEPENDS tools/${name}.c tools/${name}/*.c tools/files/*.c)
  add_executable(${name} ${sources})
  target_include_directories(${name} PRIVATE tools)
  target_link_libraries(${name} PRIVATE ${library})
  if(GFXC_SANITIZE) # These cut a third from its start, which the tests pay thousands of times.
    target_link_options(${name} PRIVATE -no-pie
                        "$<$<C_COMPILER_ID:GNU>:-static-libasan;-static-libubsan>")
  endif()
endfunction()

add_command(gfxc gfxc_compiler)
add_command(gfxc-run gfxc_emu)
target_sources(gfxc-run PRIVATE tools/console/console.c)
if(GFXC_STATIC AND NOT GFXC_SANITIZE)
  target_link_options(gfxc PRIVATE -static -no-pie)
endif()

include(cmake/library.cmake)
include(cmake/clients.cmake)
include(cmake/sim.cmake)
include(cmake/wrap.cmake)

add_executable(matmul EXCLUDE_FROM_ALL examples/matmul.c)
target_link_libraries(matmul PRIVATE gfxc::static)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
