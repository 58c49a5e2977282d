# One library for each folder. A folder may use only those before it; tests/layers.sh checks that.
set(layers base layer spec message judge coverage case generate target drive finding store
           campaign report cli)

set(below instrumentation PkgConfig::libraries)
foreach(layer IN LISTS layers)
  file(GLOB sources CONFIGURE_DEPENDS ${layer}/*.c)
  if(sources)
  add_library(nearmiss_${layer} STATIC ${sources})
  target_include_directories(nearmiss_${layer} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(nearmiss_${layer} PUBLIC ${below})
  set(below nearmiss_${layer})
  endif()
endforeach()
