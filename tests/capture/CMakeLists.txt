add_library(capture_fixture STATIC fixture.c)
target_link_libraries(capture_fixture PUBLIC nearmiss_capture PkgConfig::cmocka)

foreach(topic tcp layers files limits writer tls)
  add_executable(test_capture_${topic} test_${topic}.c)
  target_link_libraries(test_capture_${topic} PRIVATE capture_fixture)
  add_test(NAME capture.${topic} COMMAND test_capture_${topic})
endforeach()

add_executable(capture_sample sample.c)
target_link_libraries(capture_sample PRIVATE nearmiss_capture)
add_test(NAME capture.wireshark COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test_wireshark.sh
                                        $<TARGET_FILE:capture_sample>)
set_tests_properties(capture.wireshark PROPERTIES SKIP_RETURN_CODE 77)
