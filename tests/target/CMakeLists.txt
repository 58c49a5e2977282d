find_package(Threads REQUIRED)

# The tests name the mock's frames, so its flags do not follow the build type.
function(add_mock name)
  add_executable(${name} mock_server.c mock_actions.c)
  target_compile_options(${name} PRIVATE -g -O1 -fno-optimize-sibling-calls -fno-stack-protector
                         -U_FORTIFY_SOURCE ${ARGN})
  target_link_options(${name} PRIVATE ${ARGN})
  target_link_libraries(${name} PRIVATE Threads::Threads)
endfunction()

add_mock(target_mock)
add_mock(target_mock_hardened -fstack-protector-strong -D_FORTIFY_SOURCE=2)
add_mock(target_mock_sanitized -fsanitize=address,undefined)
add_mock(target_mock_stripped)
target_link_options(target_mock_stripped PRIVATE -s)

add_library(target_fixture STATIC fixture.c)
target_link_libraries(target_fixture PUBLIC nearmiss_target PkgConfig::cmocka)
target_compile_definitions(target_fixture PUBLIC MOCK="$<TARGET_FILE:target_mock>")
add_dependencies(target_fixture target_mock target_mock_hardened target_mock_sanitized
                 target_mock_stripped)

add_custom_target(target_tests)
foreach(topic connection crash idle launch restricted watch)
  add_executable(test_target_${topic} test_${topic}.c)
  target_link_libraries(test_target_${topic} PRIVATE target_fixture)
  add_dependencies(target_tests test_target_${topic})
  add_test(NAME target.${topic} COMMAND test_target_${topic})
  set_tests_properties(target.${topic} PROPERTIES TIMEOUT 120)
endforeach()
