# The tests name the mock's frames, so its flags do not follow the build type.
add_executable(report_mock echo_server.c)
target_compile_options(report_mock PRIVATE -g -O0 -U_FORTIFY_SOURCE)

file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.sh)
foreach(script ${scripts})
  string(REGEX REPLACE "^test_(.*)\\.sh$" "report.\\1" name ${script})
  add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${PROJECT_BINARY_DIR})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300)
endforeach()
