add_library(smtp_fixture STATIC fixture.c)
target_link_libraries(smtp_fixture PUBLIC nearmiss_judge PkgConfig::cmocka)
target_compile_definitions(smtp_fixture PUBLIC
                           SMTP_SPEC="${PROJECT_SOURCE_DIR}/specs/smtp.nm"
                           SMTP_LEDGER="${PROJECT_SOURCE_DIR}/specs/smtp.ledger.md")

add_executable(test_smtp_conversations test_conversations.c table_addresses.c table_auth.c
               table_commands.c table_extensions.c table_order.c table_replies.c table_sessions.c
               table_text.c)
add_executable(test_smtp_ledger test_ledger.c)

add_custom_target(smtp_tests)
foreach(topic conversations ledger)
  target_link_libraries(test_smtp_${topic} PRIVATE smtp_fixture)
  add_dependencies(smtp_tests test_smtp_${topic})
  add_test(NAME smtp.${topic} COMMAND test_smtp_${topic})
  set_tests_properties(smtp.${topic} PROPERTIES TIMEOUT 300)
endforeach()
