find_package(cmocka REQUIRED CONFIG)

file(GLOB unit_tests CONFIGURE_DEPENDS unit/*.c)
foreach(source IN LISTS unit_tests)
  cmake_path(GET source STEM name)
  add_executable(unit-${name} ${source})
  target_link_libraries(unit-${name} PRIVATE gfxc_compiler gfxc_emu ${CMOCKA_LIBRARIES})
  add_test(NAME unit-${name} COMMAND unit-${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endforeach()
target_link_options(unit-out_of_memory PRIVATE LINKER:--wrap=malloc,--wrap=calloc,--wrap=free)

add_executable(isa-samples tools/isa-samples.c)
target_link_libraries(isa-samples PRIVATE gfxc_isa)
set_target_properties(isa-samples PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_executable(damage-input tools/damage-input.c)
target_link_libraries(damage-input PRIVATE gfxc_compiler)
set_target_properties(damage-input PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_executable(call-clients tools/call-clients.c ../tools/files/files.c)
target_include_directories(call-clients PRIVATE ../tools)
target_link_libraries(call-clients PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(call-clients PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Only `make fuzz` links it, with clang.
add_library(fuzz-entry OBJECT fuzz/targets.c)
add_executable(fuzz-targets EXCLUDE_FROM_ALL)
target_link_libraries(fuzz-targets PRIVATE fuzz-entry gfxc_compiler gfxc_emu)
target_link_options(fuzz-targets PRIVATE -fsanitize=fuzzer)
set_target_properties(fuzz-targets PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

set(GFXC_LLVM_BIN /usr/lib/llvm-22/bin CACHE PATH "The folder of lit, FileCheck and LLVM 22's tools")
add_test(NAME lit
         COMMAND ${GFXC_LLVM_BIN}/lit -sv --param bin=${PROJECT_BINARY_DIR}
                 --param llvm=${GFXC_LLVM_BIN} ${CMAKE_CURRENT_SOURCE_DIR}/lit)

add_test(NAME differential
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/differential/run.py --build ${PROJECT_BINARY_DIR}
                 --llvm ${GFXC_LLVM_BIN})

add_test(NAME rules COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/rules/check_rules.py)
add_test(NAME rules-faults COMMAND /usr/bin/python3 -m unittest
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/rules)

add_subdirectory(proofs)

add_test(NAME optimisations
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/optimisations/run.py --build ${PROJECT_BINARY_DIR})

set_target_properties(matmul PROPERTIES EXCLUDE_FROM_ALL OFF)
add_test(NAME demo COMMAND matmul ${PROJECT_SOURCE_DIR}/examples/matmul.ll gfx1100 gfx942)
