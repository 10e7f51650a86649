# libgfxc, shared and static, and all that is installed.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# Both libraries are made of one object, so code is optimised across files just once for them. All
# its symbols but the API's are local, and can't clash with a program's own.
add_executable(gfxc_whole $<TARGET_OBJECTS:gfxc_base> $<TARGET_OBJECTS:gfxc_isa>
                          $<TARGET_OBJECTS:gfxc_compiler> $<TARGET_OBJECTS:gfxc_emu>)
set_target_properties(gfxc_whole PROPERTIES LINKER_LANGUAGE C SUFFIX .o)
target_link_options(gfxc_whole PRIVATE -r -nostdlib -fno-sanitize=all
                    $<$<C_COMPILER_ID:GNU>:-flinker-output=nolto-rel>)
add_custom_command(OUTPUT libgfxc.o
                   COMMAND ${CMAKE_OBJCOPY} --localize-hidden $<TARGET_FILE:gfxc_whole> libgfxc.o
                   DEPENDS gfxc_whole)
add_custom_target(gfxc_object DEPENDS libgfxc.o)

foreach(kind IN ITEMS shared static)
  string(TOUPPER ${kind} type)
  add_library(gfxc_${kind} ${type} libgfxc.o)
  add_library(gfxc::${kind} ALIAS gfxc_${kind})
  add_dependencies(gfxc_${kind} gfxc_object)
  set_target_properties(gfxc_${kind} PROPERTIES LINKER_LANGUAGE C OUTPUT_NAME gfxc EXPORT_NAME ${kind}
                                                INTERPROCEDURAL_OPTIMIZATION OFF)
  target_include_directories(gfxc_${kind} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(gfxc_${kind} PRIVATE m pthread)
endforeach()
# Releases only add to the API, so the soname stays.
set_target_properties(gfxc_shared PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)

install(TARGETS gfxc gfxc-run)
install(FILES docs/gfxc.1 docs/gfxc-run.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES LICENSE TYPE DOC)
install(TARGETS gfxc_shared gfxc_static EXPORT gfxc)
install(DIRECTORY include/gfxc TYPE INCLUDE)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/gfxc)
install(EXPORT gfxc NAMESPACE gfxc:: FILE gfxc-config.cmake DESTINATION ${package_folder})
write_basic_package_version_file(gfxc-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/gfxc-config-version.cmake DESTINATION ${package_folder})

# Its paths are relative to itself, so `cmake --install --prefix` may put the tree anywhere.
file(RELATIVE_PATH headers_from_libraries ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/gfxc.pc.in gfxc.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/gfxc.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# The Python package carries its own copy of the library.
install(DIRECTORY python/gfxc DESTINATION . COMPONENT python EXCLUDE_FROM_ALL
        PATTERN __pycache__ EXCLUDE)
install(FILES $<TARGET_FILE:gfxc_shared> RENAME libgfxc.so DESTINATION gfxc COMPONENT python
        EXCLUDE_FROM_ALL)

# `cpack`, in the build's folder, makes a Debian package.
set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The gfxc project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Compiles LLVM IR for AMD GPUs, and runs the code in an emulator")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
