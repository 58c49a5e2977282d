# Writes `output`, a C file that holds the HTML report's style and script, for src/report/assets.h.
function(write_report_assets output)
  set(definitions "")
  foreach(kind css js)
    set(path ${PROJECT_SOURCE_DIR}/src/report/assets/report.${kind})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
    file(READ ${path} bytes HEX)
    string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
    string(APPEND definitions "static const uint8_t ${kind}[] = {${bytes}};\n"
                              "const Bytes report_${kind} = {${kind}, sizeof ${kind}};\n")
  endforeach()
  file(CONFIGURE OUTPUT ${output} @ONLY CONTENT "#include \"report/assets.h\"\n\n@definitions@")
endfunction()
