pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)

add_subdirectory(target)
add_subdirectory(cli)
add_subdirectory(fuzz)
add_subdirectory(smtp)
add_subdirectory(measure)
add_subdirectory(tls)

add_test(NAME layers COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/layers.sh)
add_subdirectory(real)
add_subdirectory(binary)
add_subdirectory(judge)
add_subdirectory(capture)
