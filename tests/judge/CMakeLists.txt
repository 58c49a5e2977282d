add_executable(judge_shortcuts shortcuts.c)
target_link_libraries(judge_shortcuts PRIVATE nearmiss_generate PkgConfig::cmocka)
target_compile_definitions(judge_shortcuts PRIVATE SMTP_SPEC="${PROJECT_SOURCE_DIR}/specs/smtp.nm")
add_test(NAME judge.shortcuts COMMAND judge_shortcuts)
