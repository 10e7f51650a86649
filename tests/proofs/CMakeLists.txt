# check_facts.py compiles this itself. Here it is held to the warnings and to the lint.
add_library(transfer-functions OBJECT transfer_functions.c)

# Copies of the sources that faults.py plants faults in. They take the place of the library's own.
set(subjects analysis/ranges.c combine/combine.c combine/dot.c combine/merge_accesses.c
             legalize/division.c legalize/integers.c legalize/shuffles.c
             rewrite/access.c rewrite/bytes.c)
list(TRANSFORM subjects PREPEND ${PROJECT_SOURCE_DIR}/src/ OUTPUT_VARIABLE originals)
list(TRANSFORM subjects PREPEND ${CMAKE_CURRENT_BINARY_DIR}/ OUTPUT_VARIABLE copies)
add_custom_command(OUTPUT ${copies}
                   COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/faults.py ${CMAKE_CURRENT_BINARY_DIR}
                   DEPENDS faults.py ${originals})
add_library(faults OBJECT ${copies})

get_target_property(command_sources gfxc SOURCES)
add_executable(faulty-gfxc ${command_sources})
target_include_directories(faulty-gfxc PRIVATE ${PROJECT_SOURCE_DIR}/tools)
target_link_libraries(faulty-gfxc PRIVATE faults gfxc_compiler)
add_executable(faulty-ranges ../unit/ranges.c)
target_link_libraries(faulty-ranges PRIVATE faults gfxc_compiler ${CMOCKA_LIBRARIES})

add_test(NAME proofs-facts
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_facts.py --llvm ${GFXC_LLVM_BIN})
add_test(NAME proofs-rewrites
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_rewrites.py --gfxc $<TARGET_FILE:gfxc>)
add_test(NAME proofs-faults
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test_faults.py ${CMAKE_CURRENT_BINARY_DIR} ${GFXC_LLVM_BIN})
